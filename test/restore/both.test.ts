import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { completeFolder } from '../../src/cli/terminal/folder-input.js'
import { listSessions, undo } from '../../src/index.js'
import { copy, editJson, flipped, edit, folder, scratch, tree } from '../support/files.js'
import { inStep } from '../support/histories.js'
import { actionOf, aTurn, carry, codesOf, expectHealthy, linesOf, logOf, registryOf, work } from '../support/roots.js'

const both = { onConflict: 'both' } as const

async function turnsIn(root: string) {
  const { sessions } = await listSessions({ root })
  const starts = async (id: string) =>
    (await linesOf(logOf(root, id))).filter(({ type }) => type === 'turn/start').map(({ time }) => time)
  return Object.fromEntries(await Promise.all(sessions.map(async ({ id }) => [id, await starts(id)])))
}

/** Three roots with one session, in one project folder. */
async function threeRoots(version: number) {
  const at = scratch()
  const builder = new RootBuilder(at('a'))
  const cwd = folder(at('project'))
  const { id } = await builder.session({ cwd, version, title: 'Login' })
  const A = builder.save()
  return { at, id, cwd, A, B: copy(A, at('b')), C: copy(A, at('c')) }
}

describe.each([0, 4])('keeping both copies of a v%i log', (version) => {
  it('gives the same ids in any order, from copies of any age, and forks no branch twice', async () => {
    const { at, id, A, B, C } = await threeRoots(version)
    await work(A, id)
    await work(B, id)
    const stale = copy(B, at('stale'))
    copy(B, C)
    await work(B, id)
    await work(C, id)

    const results = []
    for (const order of [
      [A, stale, B, C],
      [C, B, A, stale],
      [stale, A, C, B],
    ]) {
      const root = copy(order[0], at('result'))
      for (const from of order.slice(1)) expect((await carry(from, root, both)).problems).toEqual([])
      for (const from of order) expect((await carry(from, root, both)).change).toBeNull()
      await expectHealthy(root)
      results.push(await turnsIn(root))
    }
    expect(results[1]).toEqual(results[0])
    expect(results[2]).toEqual(results[0])
    const branches = [(await turnsIn(A))[id], (await turnsIn(B))[id], (await turnsIn(C))[id]]
    expect(results[0][id]).toEqual(branches.sort()[0])
    expect(Object.values(results[0]).sort()).toEqual(branches)
  })

  it('titles and lists the fork, gives it its own subagents, and can be undone', async () => {
    const { id, cwd, A, B } = await threeRoots(version)
    await work(A, id)
    const child = await new RootBuilder(B, { seed: 7 }).session({ cwd, version, parent: id })
    const row = { version: 0, childId: child.id, childCreatedAt: 1, mode: 'continuable', label: 'Look' }
    await work(B, id, (transcript) => [
      ...transcript.turn({ parts: [{ type: 'text', text: `started subagent ${child.id}` }] }),
      ...(version === 4 ? [transcript.event('subagent/catalog', row)] : []),
    ])
    const before = tree(B)

    const { fork } = (await carry(A, B, both)).sessions[0]
    const { sessions } = await listSessions({ root: B })
    expect(sessions.find((each) => each.id === fork)).toMatchObject({
      title: expect.stringMatching(/^Login \(.+, \d{4}-\d\d-\d\d\)$/),
      workspace: 'project',
      turns: 3,
    })
    expect(sessions.find((each) => each.id === child.id).parent).toBe(fork)
    const lastTypes = (await linesOf(logOf(B, fork))).map(({ type }) => type).slice(version === 4 ? -3 : -2)
    expect(lastTypes).toEqual(['session/end-seed', ...(version === 4 ? ['subagent/catalog'] : []), 'session/title'])
    await undo({ root: B })
    expect(tree(B)).toEqual(before)
  })
})

it('forks nothing that is damaged', async () => {
  const { id, A, B } = await threeRoots(0)
  await work(A, id)
  await work(B, id)
  await work(B, id)
  edit(logOf(B, id), (bytes) => flipped(bytes, -20))
  const result = await carry(A, B, both)
  expect([codesOf(result), result.change]).toEqual([['conflict'], null])
})

it('asks with the last prompts of each side', async () => {
  const { id, A, B } = await threeRoots(4)
  await work(A, id, aTurn)
  await work(B, id, (transcript) => [...aTurn(transcript), ...aTurn(transcript)])
  const asked = []
  const result = await carry(A, B, { chooseCopy: async (conflict) => (asked.push(conflict), 'both') })
  expect(actionOf(result, id)).toBe('fork')
  const [{ title, here, there }] = asked
  expect([title, here.length, there.length]).toEqual(['Login', 3, 3])
  expect(here[0]).toEqual(there[1])
  expect(here[2].text).not.toBe(there[2].text)
})

it('does not archive again what was taken out of the archive and continued', async () => {
  const { A, B, toA, toB, archived } = await inStep()
  editJson(join(B, 'storages/workspace.json'), ({ global }) => (global.archivedSessionIds = []))
  await work(B, archived.id)
  await carry(B, A, toA)
  await carry(A, B, toB)
  for (const root of [A, B]) expect(registryOf(root).global.archivedSessionIds).toEqual([])
})

it('completes the names of folders, and of nothing else', () => {
  const at = scratch()
  for (const name of ['项目 one', '项目 two', '.hidden']) folder(at(name))
  fs.writeFileSync(at('项目 file'), '')
  const namesFor = (line: string) => completeFolder(line)[0].map((name) => basename(name))
  expect(namesFor(at('项'))).toEqual(['项目 one', '项目 two'])
  expect(namesFor(`${dirname(at('x'))}/`)).toEqual(['项目 one', '项目 two'])
  expect(namesFor(at('none', 'x'))).toEqual([])
})
