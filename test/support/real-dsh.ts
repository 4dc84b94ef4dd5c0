import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { copy, makeScratch, remove } from './files.js'

const HARNESS = fileURLToPath(new URL('../real-dsh/harness/real-dsh', import.meta.url))

/** The helpers that drive one published DSH. None uses `this`, so a test can take them apart. */
function helpersFor(version: '0.1' | '0.2') {
  const environment = () => ({ ...process.env, DSH_VERSION: version })

  /** Runs DSH on a root, or on the `url` of a served one; ../real-dsh/harness/README.md has the verbs. */
  function dsh(...args: string[]) {
    return new Promise<ReturnType<typeof JSON.parse>>((resolve, reject) =>
      execFile(HARNESS, args, { env: environment(), maxBuffer: Infinity }, (error, stdout, stderr) =>
        stdout ? resolve(JSON.parse(stdout)) : reject(new Error(`${error?.message}\n${stderr}`)),
      ),
    )
  }

  /** One call of DSH's API, such as `session.rename`, which must succeed. */
  async function call(root: string, method: string, payload: object = {}) {
    const result = await dsh('call', root, method, JSON.stringify(payload))
    expect(result.error).toBeUndefined()
    return result
  }

  /** Every session, by id, after checking that DSH started and opened them all. */
  async function sessionsInDsh(root: string) {
    const { error, sessions } = await dsh('inspect', root)
    expect([error, sessions?.filter((session) => session.error)]).toEqual([undefined, []])
    return Object.fromEntries(sessions.map((session) => [session.id, session]))
  }

  /** Resumes a session for one turn, which must complete, and returns the folder that its shell ran in. */
  async function pwdOf(root: string, id: string) {
    const turn = await dsh('prompt', root, id, 'Where now? [run pwd]')
    expect([turn.error, turn.reason]).toEqual([undefined, { kind: 'completed' }])
    return turn.reply.replace('Tool said: ', '').trim()
  }

  /** Keeps DSH running until `stop`. Throws if it does not start. */
  async function start(root: string, variables = {}) {
    const child = spawn(HARNESS, ['serve', root], {
      env: { ...environment(), ...variables },
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    const closed = once(child, 'close')
    async function stop() {
      child.kill()
      await closed
    }
    const [line] = await once(child.stdout, 'data')
    const { error, url, web, pid } = JSON.parse(String(line))
    if (error) throw new Error(error)
    return { url, web, pid, stop }
  }

  /** The same, until the end of the test at the latest. */
  async function serve(root: string) {
    const running = await start(root)
    onTestFinished(running.stop)
    return running
  }

  /** `dsh plugin`, for the profile that the harness starts. */
  function plugin(root: string, ...args: string[]) {
    return promisify(execFile)(HARNESS, ['plugin', root, ...args], { env: environment() })
  }

  /** Has DSH record two workspaces once for a suite. Recorded logs hold DSH's own prompts, so none is committed. */
  function recorded() {
    let base = ''
    let sessions = []
    beforeAll(async () => {
      base = makeScratch()
      sessions = await dsh('record', join(base, 'root'), join(base, 'a', 'my project'), join(base, 'a', '项目'))
      expect(sessions).toBeInstanceOf(Array)
    })
    afterAll(() => remove(base))
    return {
      /** Each workspace also has one subagent. */
      sessionCount: () => sessions.length + 2,
      projects: () => join(base, 'a'),
      copyTo: (root: string) => copy(join(base, 'root'), root),
      idOf: (kind: string, workspace = 'my project') =>
        sessions.find((each) => each.kind === kind && each.cwd.endsWith(workspace)).id,
    }
  }

  const logVersion = version === '0.1' ? 0 : 4
  return { version, logVersion, dsh, call, sessionsInDsh, pwdOf, start, serve, plugin, recorded }
}

export const DSH_01 = helpersFor('0.1')
export const DSH_02 = helpersFor('0.2')

/** For `describe.each(DSHS)('DSH $version', ...)`. */
export const DSHS = [DSH_02, DSH_01]

export const { dsh, sessionsInDsh, pwdOf, serve, recorded } = DSH_01
