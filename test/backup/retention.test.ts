import fs from 'node:fs'
import { expect, it, onTestFinished, vi } from 'vitest'
import { simulateYear } from '../../fixtures/year.js'
import { reasonsToKeep } from '../../src/jobs/backup/prune/retention.js'
import { render } from '../../src/messages/render.js'
import { inspect, prune } from '../../src/index.js'
import { edit, filesIn, flipped, remove, scratch, tree } from '../support/files.js'
import { backedUp, expectWhole, payloadOf, restoredPayload, sizeOf, snapshotIds } from '../support/repositories.js'
import { codesOf } from '../support/roots.js'

it('keeps the last of each period, and does not let a wrong clock use up places', () => {
  const days = [
    [2026, 10, 30],
    [2026, 11, 20],
    [2026, 11, 27],
    [2026, 11, 31],
    [2031, 0, 1],
    [2027, 0, 1, 3],
    [2027, 0, 1, 9],
  ]
  const refs = days.map((day, number) => ({
    id: String(number),
    number,
    revision: 0,
    time: new Date(...day).getTime(),
  }))
  const reasons = reasonsToKeep(refs, { keepDaily: 2, keepWeekly: 2, keepMonthly: 3 }, new Date(2027, 0, 2).getTime())
  expect(refs.map((ref) => (reasons.get(ref) ?? []).map((reason) => render(reason)))).toEqual([
    ['month 2026-11'],
    [],
    ['week of 2026-12-21'],
    ['day 2026-12-31', 'month 2026-12'],
    ['dated in the future'],
    [],
    ['the newest', 'day 2027-01-01', 'week of 2026-12-28', 'month 2027-01'],
  ])
})

it('deletes nothing without a policy or in a dry run, and gives space back with one', async () => {
  const { A, repository, night, builder, project } = await backedUp()
  const { path } = await builder.session({ cwd: project, size: 300_000 })
  await builder.session({ cwd: project })
  await night()
  const unwanted = fs.readFileSync(path).subarray(1000, 1100)
  remove(path)
  await night()
  const [before, size] = [tree(repository), sizeOf(repository)]

  for (const policy of [{}, { keepLast: 0 }, { dropDeleted: true }])
    await expect(prune({ root: A, repository, ...policy })).rejects.toMatchObject({ code: 'usage' })
  const { freed } = await prune({ root: A, repository, keepLast: 1, dropDeleted: true, dryRun: true })
  expect([tree(repository), freed > 300_000]).toEqual([before, true])
  await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  expect(sizeOf(repository)).toBeLessThan(size - 300_000)
  expect(
    Object.keys(tree(repository)).some((name) => fs.readFileSync(`${repository}/${name}`).includes(unwanted)),
  ).toBe(false)
  await expectWhole(repository)
})

it('deletes nothing while a snapshot that should be kept is damaged, even in its last line', async () => {
  const { repository, night } = await backedUp()
  await night()
  await night()
  const snapshotFiles = () => filesIn(repository).filter((path) => path.endsWith('.snapshot'))
  edit(snapshotFiles().sort().at(-2), (bytes) => flipped(bytes, bytes.length - 30))
  expect([codesOf(await night({ keepLast: 3 })), snapshotFiles().length]).toEqual([['damaged-snapshot'], 4])
})

it('restores every kept snapshot of a year of nights byte for byte', async () => {
  const at = scratch()
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const payloads = new Map()
  const seen = await simulateYear(at(), {
    setTime: (time) => vi.setSystemTime(time),
    afterNight: (root, snapshot) => payloads.set(snapshot, payloadOf(root)),
  })
  expect(Math.min(...Object.values(seen.events))).toBeGreaterThan(3)

  const kept = await snapshotIds(seen.repository)
  expect(kept.length).toBeGreaterThan(20)
  expect(kept.length).toBeLessThan(50)
  for (const id of kept) expect(await restoredPayload(seen.repository, id, at('restored'))).toEqual(payloads.get(id))
  await expectWhole(seen.repository)
  expect(new Date((await inspect({ source: seen.repository, snapshot: '2026-06-30' })).createdAt).getMonth()).toBe(5)
})
