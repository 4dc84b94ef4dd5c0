import fs from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { listSessions } from '../../src/index.js'
import { folder, remove, scratch, tree } from '../support/files.js'
import { twoMachines } from '../support/roots.js'

async function idsOf(root: string, selection = {}) {
  return (await listSessions({ root, selection })).sessions.map(({ id }) => id).sort()
}

it('selects by id, workspace, title and time, and brings subagents at any depth', async () => {
  const { builder, A, project, chinese, plain, child, pictured, archived } = await twoMachines()
  const grandchild = await builder.session({ cwd: chinese, parent: child.id })
  await builder.session({ cwd: project, title: 'A fork', header: { parentSession: plain.id }, id: 'session-fork' })
  builder.save()
  const family = [plain.id, child.id, grandchild.id].sort()

  for (const typed of [plain.id, plain.id.slice(8, 14).toUpperCase(), plain.id.slice(0, 14)])
    expect(await idsOf(A, { ids: [typed] })).toEqual(family)
  for (const typed of [chinese, chinese + sep, '项目'])
    expect(await idsOf(A, { workspaces: [typed] })).toEqual([pictured.id, archived.id].sort())
  expect(await idsOf(A, { title: 'LOGIN', workspaces: ['My Project'] })).toEqual(family)
  expect(await idsOf(A, { since: '2026-11-01T00:04:30Z' })).toEqual(['session-fork'])
})

it('finds by id a log that lies in the folder of another session', async () => {
  const { A, builder, project, plain } = await twoMachines()
  const { id, path } = await builder.session({ cwd: project, version: 3 })
  fs.renameSync(path, join(dirname(plain.path), 'session.v3.jsonl.zstd'))
  remove(dirname(path))
  expect(await idsOf(A, { ids: [id] })).toEqual([id])
})

it('says why a selection names nothing, or too much', async () => {
  const at = scratch()
  const builder = new RootBuilder(at('root'))
  await builder.session({ id: 'session-ab1', cwd: folder(at('one', 'app')) })
  await builder.session({ id: 'session-ab2', cwd: folder(at('two', 'app')) })
  const root = builder.save()
  const cases = [
    [{ ids: ['ab'] }, 'ambiguous'],
    [{ ids: ['zz'] }, 'no-match'],
    [{ ids: [''] }, 'no-match'],
    [{ workspaces: ['app'] }, 'ambiguous'],
    [{ since: 'lately' }, 'usage'],
    [{ all: true, title: 'x' }, 'usage'],
  ]
  for (const [selection, code] of cases) await expect(idsOf(root, selection)).rejects.toMatchObject({ code })
})

it.each([true, false])('finds sessions from headers alone, and writes nothing (compressed: %s)', async (compressed) => {
  const at = scratch()
  const builder = new RootBuilder(at('root'), { compressed })
  await builder.session({ id: 'no-cwd', title: 'Nowhere' })
  await builder.session({ id: 'both', cwd: 'D:\\Demo', title: 'Old title' })
  await builder.session({ id: 'both', cwd: 'D:\\Demo', title: 'New title', version: 7 })
  const before = tree(at('root'), { history: true })

  expect((await listSessions({ root: at('root') })).sessions.sort((a, b) => a.id.localeCompare(b.id))).toMatchObject([
    { id: 'both', title: 'New title', generations: [0, 7], turns: 2, workspace: null },
    { id: 'no-cwd', title: 'Nowhere', cwd: null },
  ])
  expect(await idsOf(at('root'), { workspaces: ['d:/demo/'] })).toEqual(['both'])
  expect(tree(at('root'), { history: true })).toEqual(before)
})

it('refuses a missing root, and one on the SQLite store', async () => {
  const { A, at } = await twoMachines()
  fs.mkdirSync(at('root-a', 'sessions', '.segments'))
  await expect(idsOf(A)).rejects.toMatchObject({ code: 'sqlite-root' })
  remove(A)
  await expect(idsOf(A)).rejects.toMatchObject({ code: 'no-root' })
})

it('takes the projects beneath a folder only when none is at it', async () => {
  const { at, builder, A } = await twoMachines()
  await builder.session({ cwd: at('ab') })
  expect(await idsOf(builder.save(), { workspaces: [at('a')] })).toHaveLength(4)
  const { id } = await builder.session({ cwd: at('a') })
  builder.save()
  expect(await idsOf(A, { workspaces: [at('a')] })).toEqual([id])
})
