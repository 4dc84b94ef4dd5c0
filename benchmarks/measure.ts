// Times whole processes.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const WORK = process.env.BENCH_DIR ?? join(tmpdir(), 'dsh-pack-benchmarks')
export const DSH_PACK = [process.execPath, fileURLToPath(new URL('../bin/dsh-pack.cjs', import.meta.url))]
export const NODE_START = [process.execPath, '-e', '0']

/** Where dsh-pack remembers repositories. It has to go when one does, or the next backup there is refused. */
export const STATE = join(WORK, 'state')

/** Nothing of the caller's but the PATH: NODE_EXTRA_CA_CERTS, for one, triples the time that Node takes to start. */
const ENVIRONMENT = {
  PATH: process.env.PATH,
  HOME: join(WORK, 'home'),
  XDG_STATE_HOME: STATE,
  LANG: 'C.UTF-8',
  RESTIC_PASSWORD: 'benchmark',
  BORG_UNKNOWN_UNENCRYPTED_REPO_ACCESS_IS_OK: 'yes',
}

export type Command = string[]

/** Runs a command that must succeed, and returns what it printed. */
export function run([program, ...args]: Command, cwd = WORK) {
  const { status, stdout, stderr, error } = spawnSync(program!, args, {
    cwd,
    env: ENVIRONMENT,
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  if (status !== 0) throw new Error(`${[program, ...args].join(' ')} failed: ${error?.message ?? stderr}`)
  return stdout
}

export function shell(script: string, ...args: string[]): Command {
  return ['sh', '-ec', script, 'sh', ...args]
}

export interface Contender {
  /** Not timed. */
  prepare?(): unknown
  /** Timed, one after another. */
  commands(): Command[]
  /** Not timed. Gets what the last command printed, and throws if the result is wrong. */
  check?(output: string): unknown
}

/** Brings files into the page cache. borg drops what it reads from there, its own repository included. */
export function warm(...paths: string[]) {
  run(shell('find "$@" -type f -print0 | xargs -0 -r cat >/dev/null', ...paths.filter((path) => fs.existsSync(path))))
}

/** Empties the page cache of all but the programs. It needs root. */
export function chill() {
  fs.writeFileSync('/proc/sys/vm/drop_caches', '3')
  for (const command of [
    [...DSH_PACK, '--help'],
    ['restic', 'version'],
    ['borg', '--version'],
  ])
    run(command)
}

/** Seconds. Earlier writes are flushed first, so that nobody pays for another's; then `setCache` runs. */
export async function time({ prepare, commands, check }: Contender, setCache = () => {}) {
  await prepare?.()
  run(['sync'])
  setCache()
  const start = performance.now()
  const outputs = commands().map((command) => run(command))
  const seconds = (performance.now() - start) / 1000
  await check?.(outputs.at(-1)!)
  return seconds
}

/** Peak resident megabytes of the first command, by GNU time. */
export async function peakMemory({ prepare, commands }: Contender) {
  await prepare?.()
  const report = join(WORK, 'peak')
  run(['/usr/bin/time', '-f', '%M', '-o', report, ...commands()[0]!])
  return (Number(fs.readFileSync(report, 'utf8')) * 1024) / 1e6
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!
}

export function remove(...paths: string[]) {
  for (const path of paths) fs.rmSync(path, { recursive: true, force: true })
}

export function printRow(...cells: (string | number)[]) {
  console.log(`| ${cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(2) : cell)).join(' | ')} |`)
}

export function printHead(title: string, ...columns: string[]) {
  console.log(`\n### ${title}\n`)
  printRow(...columns)
  printRow(...columns.map(() => '---'))
}
