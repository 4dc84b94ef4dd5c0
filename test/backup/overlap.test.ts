// Late files, and runs that overlap because the lock has failed.
import fs from 'node:fs'
import { expect, it, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { LocalStore } from '../../src/sources/repository/stores/local.js'
import { prune, restore, verify } from '../../src/index.js'
import { isHeld } from '../../src/system/lock.js'
import { hostLabel } from '../../src/system/host.js'
import { filesIn, remove, tree } from '../support/files.js'
import {
  backedUp,
  controlClock,
  expectWhole,
  packsIn,
  payloadOf,
  restoredPayload,
  snapshotFilesIn,
  snapshotIds,
  withhold,
} from '../support/repositories.js'
import { codesOf, work } from '../support/roots.js'

/** Runs `other`, with the lock out of its way, just before the next snapshot file is written. */
function beforeNextSnapshot(repository: string, other: () => Promise<unknown>) {
  const { create } = LocalStore.prototype
  const pause = vi.spyOn(LocalStore.prototype, 'create').mockImplementation(async function (name) {
    if (name.endsWith('.snapshot')) {
      pause.mockRestore()
      for (const path of filesIn(repository)) if (path.endsWith('.lock')) remove(path)
      await other()
    }
    return create.call(this, name)
  })
}

async function withSmallNights() {
  const made = await backedUp()
  for (let count = 0; count < 20; count++) {
    await work(made.A, made.plain.id)
    await made.night()
  }
  return made
}

it('keeps a backup whole while a prune merges the packs that it builds on', async () => {
  const { at, A, repository, night, plain } = await withSmallNights()
  await work(A, plain.id)
  beforeNextSnapshot(repository, () => prune({ root: A, repository, keepLast: 1, dropDeleted: true }))
  expect((await night()).problems).toEqual([])
  expect(packsIn(repository)).toHaveLength(2)
  expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
})

it('does not report a good night when the snapshot that it builds on is pruned under it', async () => {
  const { A, repository, night, plain, archived } = await backedUp()
  await work(A, plain.id)
  beforeNextSnapshot(repository, async () => {
    remove(archived.path)
    await night()
    await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  })
  await expect(night()).rejects.toMatchObject({ code: 'locked' })
})

it('lets a restore outlive a prune that deletes its snapshot and its bytes', async () => {
  const { at, A, B, repository, night, archived } = await withSmallNights()
  const expected = Object.keys(payloadOf(A).sessions).length
  let pruning: Promise<unknown> | undefined
  const pruneAway = async () => {
    remove(archived.path)
    await night()
    await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  }
  const chooseFolder = async (from: string) => {
    pruning ??= pruneAway()
    await pruning
    return from.replace(at('a'), at('b'))
  }
  remove(at('a'))
  expect((await restore({ source: repository, root: B, chooseFolder })).problems).toEqual([])
  expect([await snapshotIds(repository), Object.keys(payloadOf(B).sessions)].map(({ length }) => length)).toEqual([
    1,
    expected,
  ])
})

it('keeps what a late newest snapshot needs, whatever is merged or dropped meanwhile', async () => {
  const { at, A, repository, night, plain } = await withSmallNights()
  await work(A, plain.id)
  const { snapshot } = await night()
  const deliver = withhold([snapshotFilesIn(repository).at(-1)])
  const { waiting } = await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  deliver()
  expect([waiting > 0, await restoredPayload(repository, snapshot, at('R'))]).toEqual([true, payloadOf(A)])
  await expectWhole(repository)
})

it('keeps the bytes of a snapshot that is late after they were merged with those of others', async () => {
  const { at, A, repository, night, plain } = await withSmallNights()
  await work(A, plain.id)
  const { snapshot } = await night({ keepLast: 2 })
  expect(packsIn(repository)).toHaveLength(1)
  const deliver = withhold([snapshotFilesIn(repository).at(-1)])
  await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  deliver()
  expect(await restoredPayload(repository, snapshot, at('R'))).toEqual(payloadOf(A))
})

it('does not take the work of a night for deleted because late snapshots have higher numbers', async () => {
  const passDays = controlClock()
  const { A, repository, night, plain } = await backedUp()
  for (let count = 0; count < 2; count++) await night()
  const deliver = withhold(snapshotFilesIn(repository).slice(1))
  passDays(1)
  await work(A, plain.id)
  const { snapshot } = await night()
  deliver()
  await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  expect(await snapshotIds(repository)).toContain(snapshot)
})

it('deletes nothing for a week while a snapshot or a pack is missing, and no jump of the clock ends the wait', async () => {
  const passDays = controlClock()
  const { repository, night } = await backedUp()
  for (let count = 0; count < 2; count++) await night()
  withhold([snapshotFilesIn(repository)[1]])
  expect((await verify({ paths: [repository] })).notes).toEqual([expect.stringContaining('number 2 is missing')])
  for (const days of [0, 3000, 2, 1]) {
    passDays(days)
    expect(codesOf(await night({ keepLast: 1 }))).toEqual(['missing-snapshot'])
  }
  expect(await snapshotIds(repository)).toHaveLength(6)
  passDays(1)
  expect((await night({ keepLast: 1 })).problems).toEqual([])
  expect(await snapshotIds(repository)).toHaveLength(1)
})

it('deletes nothing while a pack of a snapshot that stays is late', async () => {
  const { A, repository, night, plain } = await backedUp()
  const firstPacks = packsIn(repository)
  await work(A, plain.id)
  await night()
  remove(plain.path)
  await night()
  await night()
  withhold(packsIn(repository).filter((path) => !firstPacks.includes(path)))
  const before = await snapshotIds(repository)
  const { problems } = await prune({ root: A, repository, keepLast: 1 })
  expect([problems, await snapshotIds(repository)]).toMatchObject([
    [{ message: expect.stringContaining('is missing') }],
    before,
  ])
})

it('deletes nothing beside a snapshot that a sync tool has renamed', async () => {
  const { repository, night } = await backedUp()
  const [path] = snapshotFilesIn(repository)
  fs.copyFileSync(path, path.replace('.snapshot', ' (conflicted copy).snapshot'))
  expect(codesOf(await night({ keepLast: 1 }))).toEqual(['unknown-file'])
  expect(await snapshotIds(repository)).toHaveLength(2)
})

it('deletes a pack that no snapshot names only with a policy, and after a week', async () => {
  const passDays = controlClock()
  const { repository, night } = await backedUp()
  const orphan = packsIn(repository)[0].replace(/\w+-1\.pack$/, 'orphan-1.pack')
  put(orphan, 'bytes')
  const before = tree(repository)
  passDays(30)
  await night()
  expect(tree(repository)).toMatchObject(before)
  for (let day = 0; day < 7; day++, passDays(1)) await night({ keepLast: 1, dropDeleted: true })
  expect(fs.existsSync(orphan)).toBe(true)
  await night({ keepLast: 1 })
  expect(fs.existsSync(orphan)).toBe(false)
})

it('does not take the lock of a process that it cannot see for a dead one', () => {
  const lock = (space: string, age: number) => `${hostLabel()}.4000000.1${space}.${Date.now() - age}.abc.lock`
  expect([lock('_other', 0), lock('_other', 25 * 3_600_000), lock('', 0)].map(isHeld)).toEqual([true, false, false])
})
