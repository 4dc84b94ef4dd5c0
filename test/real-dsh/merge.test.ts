// DSH 0.2 judges what a restore makes of sessions that have been used on two machines.
import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { encodeFrames } from '../../src/jobs/bench/transcript.js'
import { copy, folder, remove, scratch } from '../support/files.js'
import { pluginRecord } from '../support/histories.js'
import { DSH_01, DSH_02 } from '../support/real-dsh.js'
import { actionOf, carry, linesOf, logOf, reheader, work } from '../support/roots.js'

const { dsh, call, pwdOf, serve, sessionsInDsh } = DSH_02

async function say(root: string, id: string, text: string, runtime = DSH_02) {
  expect((await runtime.dsh('prompt', root, id, text)).reason).toEqual({ kind: 'completed' })
}

async function start(root: string, cwd: string, sessionId: string, text = 'first', runtime = DSH_02) {
  await runtime.call(root, 'session.create', { cwd, sessionId })
  await say(root, sessionId, text, runtime)
}

/** Runs `use` on one start of DSH. */
async function during<Result>(root: string, use: (url: string) => Promise<Result>, runtime = DSH_02) {
  const { url, stop } = await runtime.serve(root)
  const result = await use(url)
  await stop()
  return result
}

async function promptsOf(root: string, sessionId: string) {
  const { events } = await call(root, 'session.history', { sessionId })
  const prompts = events.filter(({ event }) => event.type === 'user/message' && event.data.source.kind === 'user')
  return prompts.map(({ event }) => event.data.content[0].text)
}

function copySessions(from: string, to: string) {
  for (const name of ['sessions', 'storages']) copy(join(from, name), join(to, name))
}

describe('DSH 0.2', () => {
  it('forks a restored session at an earlier turn into the new folder', async () => {
    const at = scratch()
    const [A, id] = [at('root-a'), 'session-one']
    for (const path of ['old/sub/deeper', 'new/sub/deeper']) folder(at(path))
    await during(A, async (url) => {
      await start(url, at('old'), id, '[cd sub]')
      await say(url, id, '[cd deeper]')
    })
    const lines = await linesOf(logOf(A, id))
    const atSeq = lines.find(({ type }) => type === 'turn/end').seq

    // The same session as Windows would have written it, in one frame as after a migration.
    const onWindows = (cwd: string) => cwd.replace(at('old'), 'C:\\old').replaceAll('/', '\\')
    const [header, ...body] = lines.map(
      (line) =>
        `${JSON.stringify(line, (key, value) => (key === 'cwd' && typeof value === 'string' ? onWindows(value) : value))}\n`,
    )
    fs.writeFileSync(at('windows.zstd'), await encodeFrames([header, body.join('')]))
    await reheader(at('root-w'), at('windows.zstd'), {})

    for (const from of [A, at('root-w')]) {
      const B = at('root-b')
      await carry(from, B, { to: at('new') })
      await during(B, async (url) => {
        const fork = await call(url, 'session.fork', { sessionId: id, atSeq })
        expect(await pwdOf(url, fork.sessionId)).toBe(at('new/sub'))
        expect(await pwdOf(url, id)).toBe(at('new/sub/deeper'))
      })
      expect(actionOf(await carry(A, B), id)).toBe('keep')
      remove(B)
    }
  })

  it('resumes sessions that advanced over idle commands, while a changed state is a conflict', async () => {
    const at = scratch()
    const [A, B, project] = [at('root-a'), at('root-b'), folder(at('project'))]
    const commands = {
      'session-idle': ['/export', '/goal', '/plan off', '/permission', '/permission danger-full-access'],
      'session-plugin': [],
      'session-plan': ['/plan'],
      'session-narrowed': ['/permission read-only'],
    }
    const ids = Object.keys(commands)
    await during(A, async (url) => {
      for (const id of ids) await start(url, project, id)
    })
    copySessions(A, B)
    await work(B, 'session-plugin', pluginRecord)
    await during(B, async (url) => {
      expect((await dsh('open', url, 'session-plugin')).error).toBeUndefined()
      for (const [id, lines] of Object.entries(commands))
        for (const line of lines) expect((await dsh('command', url, id, line)).kind).toBe('success')
    })
    await during(A, async (url) => {
      for (const id of ids) await say(url, id, 'second')
    })

    const result = await carry(A, B)
    expect(ids.map((id) => actionOf(result, id))).toEqual(['advance', 'advance', 'conflict', 'conflict'])
    await during(B, async (url) => {
      for (const id of ids.slice(0, 2)) {
        await say(url, id, 'third')
        expect(await promptsOf(url, id)).toEqual(['first', 'second', 'third'])
      }
    })
  })

  it('shows the turns and the title that 0.1 gave to sessions which it had only opened', async () => {
    const at = scratch()
    const [A, B, project] = [at('root-a'), at('root-b'), folder(at('project'))]
    const ids = ['session-worked', 'session-renamed', 'session-both', 'session-planned']
    const [worked, renamed, both, planned] = ids
    await during(
      A,
      async (url) => {
        for (const id of ids) await start(url, project, id, 'first', DSH_01)
      },
      DSH_01,
    )
    copySessions(A, B)
    await during(B, async (url) => {
      for (const id of ids) expect((await dsh('open', url, id)).error).toBeUndefined()
      await call(url, 'session.rename', { sessionId: both, title: 'Named in 0.2' })
      await dsh('command', url, planned, '/plan')
    })
    await during(
      A,
      async (url) => {
        for (const id of [worked, both, planned]) await say(url, id, 'second', DSH_01)
        await DSH_01.call(url, 'session.rename', { sessionId: renamed, title: 'Named in 0.1' })
      },
      DSH_01,
    )

    const result = await carry(A, B)
    expect(ids.map((id) => actionOf(result, id))).toEqual(['advance', 'advance', 'advance', 'conflict'])
    await during(B, async (url) => {
      const sessions = await sessionsInDsh(url)
      expect([worked, renamed, both].map((id) => sessions[id].title)).toEqual([
        'Generated title',
        'Named in 0.1',
        'Named in 0.2',
      ])
      for (const id of [worked, renamed, both]) await say(url, id, 'third')
      for (const id of [worked, both]) expect(await promptsOf(url, id)).toEqual(['first', 'second', 'third'])
    })
    expect((await carry(A, B)).change).toBeNull()
  })

  it('starts separate conversations on two machines, though one had a blank session', async () => {
    const at = scratch()
    const [A, B, project] = [at('root-a'), at('root-b'), folder(at('project'))]
    const workspaceId = await during(A, async (url) => {
      const { workspaceId } = (await call(url, 'workspace.create', { path: project })).workspace
      await call(url, 'session.create', { workspaceId, sessionId: 'session-used' })
      await say(url, 'session-used', 'first')
      await call(url, 'session.create', { workspaceId })
      return workspaceId
    })
    await carry(A, B)

    /** What the New Session button does. */
    const converse = (root: string, text: string) =>
      during(root, async (url) => {
        const blank = (await call(url, 'session.list')).items.find((item) => item.blank)
        const { sessionId } = await call(url, 'session.create', { workspaceId, sessionId: blank?.sessionId })
        await say(url, sessionId, text)
        return sessionId
      })
    const [cats, dogs] = [await converse(A, 'about cats'), await converse(B, 'about dogs')]
    expect((await carry(A, B)).problems).toEqual([])
    const { url } = await serve(B)
    expect([await promptsOf(url, cats), await promptsOf(url, dogs)]).toEqual([['about cats'], ['about dogs']])
  })
})
