// Windows under Wine, as a test on Linux drives it.
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { join, relative, win32 } from 'node:path'
import { fileURLToPath } from 'node:url'
import { beforeAll, expect, onTestFinished } from 'vitest'
import { connect } from '../real-dsh/harness/client.mjs'
import { remove } from '../support/files.js'

const RUNNER = fileURLToPath(new URL('windows', import.meta.url))
export const LAUNCHER = 'C:\\quick\\bin\\dsh-pack.cjs'

let drive: string

beforeAll(() => {
  execFileSync(RUNNER, ['copy', 'quick'])
  drive = execFileSync(RUNNER, ['drive'], { encoding: 'utf8' }).trim()
})

export const windowsPath = (path: string) => win32.join('C:\\', relative(drive, path))

/** `at` names paths in a new folder of C: as Linux sees them, and `pack` takes those as arguments too. */
export function onWindows() {
  const base = fs.mkdtempSync(join(drive, '测试 '))
  onTestFinished(() => remove(base))
  const at = (...names: string[]) => join(base, ...names)
  const run = (...args: string[]) => spawnSync(RUNNER, ['node', ...args], { cwd: base, encoding: 'utf8' })
  const pack = (...args: string[]) => {
    const words = args.map((arg) => (arg.startsWith(base) ? windowsPath(arg) : arg))
    const { status, stdout, stderr } = run(LAUNCHER, ...words, '--json')
    return { status, stderr, ...JSON.parse(stdout) }
  }
  const succeed = (...args: string[]) => {
    const result = pack(...args)
    expect(result.error ?? result.problems).toEqual([])
    expect(result.status, result.stderr).toBe(0)
    return result
  }
  return { at, run, pack, succeed }
}

/**
 * Keeps DSH for Windows running until `stop`, or the end of the test. The helpers of ../support/real-dsh.ts take its `url`
 * in place of a root.
 */
export async function serveOnWindows(root: string, version = '0.2') {
  const child = spawn(RUNNER, ['dsh', 'serve', windowsPath(root)], {
    env: { ...process.env, DSH_VERSION: version },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const closed = once(child, 'close')
  const [line] = await Promise.race([once(child.stdout, 'data'), closed.then(() => ['{"error":"no output"}'])])
  const { error, url, web, pid } = JSON.parse(String(line))
  if (error) throw new Error(error)
  async function stop() {
    // wine-gaps.cjs watches for this file.
    if (child.exitCode === null) fs.writeFileSync(join(drive, 'real-dsh', `quit-${pid}`), '')
    await closed
  }
  onTestFinished(stop)
  return { url, web, pid, stop }
}

/** Has DSH 0.2 for Windows record a workspace, with the paths as Linux sees them. */
export function recordOnWindows(root: string, project: string): { kind: string; id: string }[] {
  const env = { ...process.env, DSH_VERSION: '0.2' }
  const args = ['dsh', 'record', windowsPath(root), windowsPath(project)]
  return JSON.parse(execFileSync(RUNNER, args, { env, encoding: 'utf8' }))
}

/** Resumes a session for one turn, which must complete, and returns the reply. */
export async function turn(url: string, id: string, text: string): Promise<string> {
  const events = await connect(url).prompt(id, text)
  expect(events.find(({ type }) => type === 'turn/end').data.reason).toEqual({ kind: 'completed' })
  return events.findLast(({ type }) => type === 'assistant/message').data.message.content[0].text
}
