import { spawn, spawnSync, type SpawnSyncOptions } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { fileURLToPath, pathToFileURL } from 'node:url'

export const LAUNCHER = fileURLToPath(new URL('../../bin/dsh-pack.cjs', import.meta.url))
const KILLER = pathToFileURL(fileURLToPath(new URL('signal-at.js', import.meta.url))).href

export function cli(args: string[], { env, ...options }: SpawnSyncOptions = {}) {
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, [LAUNCHER, ...args], {
    env: { ...process.env, ...env },
    maxBuffer: Infinity,
    ...options,
  })
  return { status, signal, bytes: stdout as Buffer, stdout: String(stdout), stderr: String(stderr) }
}

export function cliJson(args: string[], options: SpawnSyncOptions = {}) {
  const { status, stdout } = cli([...args, '--json'], options)
  return { status, ...JSON.parse(stdout) }
}

/** The process sends itself a real signal just before its nth change to a file. */
export function cliSignalledAt(nth: number, args: string[], signal = 'SIGKILL') {
  const NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} --import ${KILLER}`
  return cli(args, { env: { NODE_OPTIONS, SIGNAL_AT: String(nth), SIGNAL: signal } })
}

/** Windows has no signals: there a process that is killed ends with status 1, having said nothing. */
export function wasKilled({ status, signal, stderr }: ReturnType<typeof cli>) {
  return process.platform === 'win32' ? status === 1 && stderr === '' : signal === 'SIGKILL'
}

export function startCli(args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, [LAUNCHER, ...args], { env: { ...process.env, ...env } })
  const ended = Promise.all([once(child, 'close'), text(child.stdout).catch(() => ''), text(child.stderr)])
  return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) }
}

function hasProgram(name: string) {
  return !spawnSync(name, ['--version']).error
}

/** For `describe.skipIf`. CI installs every program, so there a missing one is a failure. */
export function lacks(...programs: string[]) {
  const missing = programs.filter((name) => !hasProgram(name))
  if (missing.length > 0 && process.env.DSH_PACK_TEST_ALL) throw new Error(`${missing.join(', ')} must be installed`)
  if (missing.length > 0) process.stderr.write(`Skipping the tests that need ${missing.join(' and ')}.\n`)
  return missing.length > 0
}

export async function until(isMet: () => unknown, timeoutMs = 60_000) {
  for (
    const deadline = Date.now() + timeoutMs;
    !(await isMet());
    await new Promise((resolve) => setTimeout(resolve, 25))
  )
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${isMet}`)
}
