// Two faults at once, and what the sync after them says.
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { backup, undo } from '../../src/index.js'
import { SYNC_LEDGER } from '../../src/sources/source.js'
import { edit, flipped, folder, remove } from '../support/files.js'
import { withoutPermission } from '../support/repositories.js'
import { codesOf, logOf } from '../support/roots.js'
import { forgetState, machines, twoInStep } from './machines.js'

describe("a machine's own snapshot", () => {
  it('fills a root that was wiped while the state folder stayed, though the other machine is behind', async () => {
    const { a, id, old } = await twoInStep()
    await a.work(id)
    a.mark(old, null)
    await a.sync()
    const before = await a.view()
    remove(a.root)
    expect((await a.sync()).problems).toEqual([])
    expect(await a.view()).toEqual(before)
  })

  it('still gives the sessions of a project that had no folder at the first sync after a reinstall', async () => {
    const { a, pictured } = await machines()
    const before = await a.view()
    remove(a.root)
    remove(join(a.home, '项目'))
    forgetState()
    expect((await a.join()).unplaced).toHaveLength(1)
    expect((await a.sync({ keepLast: 1 })).unplaced).toHaveLength(1)
    expect(await a.view()).not.toHaveProperty(pictured)
    folder(join(a.home, '项目'))
    forgetState()
    await a.join()
    expect(await a.view()).toEqual(before)
  })

  it('is merged again after the sync that followed a reinstall was undone', async () => {
    const { a } = await machines()
    const before = await a.view()
    remove(a.root)
    forgetState()
    await a.join()
    await undo({ root: a.root })
    await a.sync()
    expect(await a.view()).toEqual(before)
  })

  it('stands in for a damaged ledger, so that a removal which was taken back does not strike again', async () => {
    const { a, b, pictured } = await twoInStep()
    await a.remove(pictured)
    await a.sync()
    await b.sync()
    await undo({ root: a.root })
    await a.sync()
    edit(join(a.root, SYNC_LEDGER), (bytes) => flipped(bytes, 30))
    expect(await a.sync()).toMatchObject({ problems: [], removed: [] })
    await b.sync()
    expect(await b.view()).toHaveProperty(pictured)
  })
})

describe('the next sync', () => {
  it('does not dwell on a damaged ledger that a backup has stored meanwhile', async () => {
    const { repository, a } = await machines()
    put(join(a.root, SYNC_LEDGER), 'damaged')
    await backup({ root: a.root, repository })
    expect(codesOf(await a.sync())).toEqual(['unknown-format'])
    expect(codesOf(await a.sync())).toEqual([])
  })

  it('sends a log that could not be read the last time, as when a virus scanner held it', async () => {
    const { a, b, id } = await twoInStep()
    await a.work(id)
    expect(codesOf(await withoutPermission([logOf(a.root, id)], () => a.sync()))).toContain('unreadable-log')
    await a.sync()
    await b.sync()
    expect(await b.turnsOf(id)).toHaveLength(3)
  })

  it('says again that a log is damaged, since no other machine takes it', async () => {
    const { a } = await machines()
    const { id } = await a.start()
    edit(logOf(a.root, id), (bytes) => flipped(bytes, 400))
    for (const result of [await a.sync(), await a.sync()]) expect(codesOf(result)).toContain('damaged-log')
  })

  it("says again that another machine's marks and removals cannot be read", async () => {
    const { repository, a, b } = await twoInStep()
    put(join(a.root, SYNC_LEDGER), 'of a later dsh-pack')
    await backup({ root: a.root, repository })
    for (const result of [await b.sync(), await b.sync()]) expect(codesOf(result)).toEqual(['unknown-format'])
  })
})
