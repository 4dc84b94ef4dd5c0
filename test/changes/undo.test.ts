import fs from 'node:fs'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { clearHistory, listHistory, move, undo } from '../../src/index.js'
import { editJson, filesIn, folder, tree } from '../support/files.js'
import {
  carry,
  expectHealthy,
  expectStartable,
  IMAGE,
  logOf,
  logsOf,
  opening,
  recordOf,
  registryOf,
  reheader,
  twoMachines,
  work,
  workspaceAt,
} from '../support/roots.js'

describe('undo', () => {
  it('goes back one change at a time, to nothing', async () => {
    const { at, A, B, toB, plain } = await twoMachines()
    await carry(A, B, toB)
    const first = tree(B)
    await work(A, plain.id)
    await carry(A, B)
    await undo({ root: B, dryRun: true })
    expect(tree(B)).not.toEqual(first)
    await undo({ root: B })
    expect(tree(B)).toEqual(first)
    await undo({ root: B })
    expect([fs.readdirSync(B), fs.existsSync(at('b'))]).toEqual([['.dsh-pack'], true])
    await expect(undo({ root: B })).rejects.toMatchObject({ code: 'nothing-to-undo' })
  })

  it('refuses to discard work, and tolerates housekeeping', async () => {
    const { A, B, toB, plain, pictured } = await twoMachines()
    await carry(A, B, toB)
    await work(B, pictured.id, opening)
    const log = fs.readFileSync(logOf(B, plain.id))
    await work(B, plain.id)
    const before = tree(B, { history: true })
    await expect(undo({ root: B })).rejects.toMatchObject({
      code: 'work-since',
      message: expect.stringContaining(plain.id),
    })
    expect(tree(B, { history: true })).toEqual(before)
    fs.writeFileSync(logOf(B, plain.id), log)
    await undo({ root: B })
    expect(tree(B)).toEqual({})
  })

  it("takes back our entries and keeps DSH's later ones, with an attachment that they share", async () => {
    const { at, A, B, toB, plain } = await twoMachines()
    await carry(A, B, toB)
    const cwd = at('b', 'my project')
    const later = await new RootBuilder(B, { seed: 9 }).session({ cwd, image: IMAGE })
    editJson(at('root-b', 'storages/workspace.json'), ({ global, tables }) =>
      tables.workspaces[global.workspaceIds.find((id) => tables.workspaces[id].path === cwd)].sessionIds.unshift(
        later.id,
      ),
    )
    editJson(
      at('root-b', 'storages/session_projcache.json'),
      ({ tables }) =>
        (tables.sessions[later.id] = { identity: { createdAt: later.transcript.header.createdAt, cwd }, rows: {} }),
    )

    await undo({ root: B })
    expect([
      workspaceAt(B, cwd).sessionIds,
      registryOf(B).global.workspaceIds.length,
      registryOf(B).global.archivedSessionIds,
    ]).toEqual([[later.id], 1, []])
    expect([recordOf(B, plain.id), recordOf(B, later.id).rows]).toEqual([undefined, {}])
    await expectHealthy(B)
  })

  it('takes along a generation that DSH made by opening a moved session', async () => {
    const { at, A, plain } = await twoMachines()
    await move({ root: A, from: at('a'), to: folder(at('b')) })
    await reheader(A, logOf(A, plain.id), { version: 4 })
    await undo({ root: A })
    expect(logsOf(A, plain.id)).toEqual([plain.path])
    await expectStartable(A)
  })

  it('leaves a higher generation that was there before', async () => {
    const { A, B, toB, plain } = await twoMachines()
    await carry(A, B, toB)
    const legacy = logOf(B, plain.id)
    const higher = await reheader(B, legacy, { version: 4 })
    fs.rmSync(legacy)
    await carry(A, B)
    await work(B, plain.id, opening)
    await undo({ root: B })
    expect(logsOf(B, plain.id)).toEqual([higher])
  })

  it('refuses to strand a session that was started in a moved workspace', async () => {
    const { at, A } = await twoMachines()
    await move({ root: A, from: at('a'), to: folder(at('b')) })
    editJson(at('root-a', 'storages/workspace.json'), ({ tables }) =>
      Object.values(tables.workspaces)[0].sessionIds.push('session-new'),
    )
    await expect(undo({ root: A })).rejects.toMatchObject({ code: 'work-since' })
  })

  it('needs no hard links', async () => {
    const { at, A } = await twoMachines()
    const before = tree(A)
    const spy = vi.spyOn(fs, 'linkSync').mockImplementation(() => {
      throw Object.assign(new Error('not on this disk'), { code: 'EPERM' })
    })
    onTestFinished(() => spy.mockRestore())
    await move({ root: A, from: at('a'), to: folder(at('b')) })
    await undo({ root: A })
    expect(tree(A)).toEqual(before)
  })
})

it('bounds the history, but never ages out or clears unasked turns that exist nowhere else', async () => {
  const { A, B, toB, plain } = await twoMachines()
  await carry(A, B, toB)
  await Promise.all([A, B].map((root) => work(root, plain.id)))
  const onlyCopy = fs.readFileSync(logOf(B, plain.id))
  const { change } = await carry(A, B, { onConflict: 'replace' })
  let notes
  for (let round = 0; round < 22; round++) {
    await work(A, plain.id)
    notes = (await carry(A, B)).notes
  }
  expect([(await listHistory({ root: B })).changes.length, notes]).toEqual([
    21,
    [expect.stringContaining(`--clear ${change}`)],
  ])

  await clearHistory({ root: B })
  const [kept, ...others] = (await listHistory({ root: B })).changes
  expect([others, filesIn(kept.folder).some((path) => fs.readFileSync(path).equals(onlyCopy))]).toEqual([[], true])
  await clearHistory({ root: B, id: change })
  expect((await listHistory({ root: B })).changes).toEqual([])
})
