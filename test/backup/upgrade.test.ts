// A repository that 0.1.0 wrote over eight nights. A prune gave its first three snapshots a second revision. Then the
// session `deleted` went, and the log of `shortened` lost a turn.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, it, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { backup, inspect, prune, restore } from '../../src/index.js'
import { textChecksum } from '../../src/system/checksum.js'
import { hostLabel } from '../../src/system/host.js'
import { foldCase, futureRealFolder } from '../../src/system/paths.js'
import { withFault } from '../support/faults.js'
import { copy, filesIn, readJson, remove, scratch } from '../support/files.js'
import { controlClock, expectWhole, snapshotFilesIn, snapshotIds } from '../support/repositories.js'
import { bodyOf, work } from '../support/roots.js'

const FIXTURE = 'fixtures/released/0.1.0/lived-in'
/** The digest of each log's body, by snapshot and session. */
const EXPECTED: Record<string, Record<string, string>> = readJson(join(FIXTURE, 'expected.json'))
const IDS = Object.keys(EXPECTED)
const [LAST_OF_DELETED, LAST_OF_SHORTENED] = [IDS[2], IDS[4]]

async function livedIn() {
  const passDays = controlClock()
  vi.setSystemTime(new Date(2100, 0, 1))
  const at = scratch()
  const [root, repository] = [at('root'), copy(join(FIXTURE, 'repository'), at('repository'))]
  const here = { map: [{ from: 'C:\\Users\\you', to: at('projects') }], mkdir: true }
  await restore({ source: repository, root, ...here })
  // The name that 0.1.0 gave a root's folder.
  const origin = `${hostLabel()}-${textChecksum(foldCase(futureRealFolder(root))).slice(0, 8)}`
  fs.renameSync(join(repository, 'sample'), join(repository, origin))

  const digestsOf = async (options: object) => {
    remove(at('restored'))
    await restore({ source: repository, root: at('restored'), ...here, ...options })
    const digest = (path: string) =>
      createHash('sha256')
        .update(bodyOf(fs.readFileSync(path)))
        .digest('hex')
    return Object.fromEntries(filesIn(at('restored', 'sessions')).map((log) => [basename(dirname(log)), digest(log)]))
  }
  const expectSnapshots = async (ids: string[]) => {
    for (const snapshot of ids) expect(await digestsOf({ snapshot }), snapshot).toEqual(EXPECTED[snapshot])
  }
  return { at, root, repository, origin, passDays, digestsOf, expectSnapshots }
}

it('goes on under the same origin, and keeps the last copies and their marks through every prune', async () => {
  const { root, repository, origin, passDays, digestsOf, expectSnapshots } = await livedIn()
  put(`${snapshotFilesIn(repository)[2]}.pending`, '')
  await expectSnapshots(IDS)
  const first = await backup({ root, repository })
  expect(first).toMatchObject({ origin, created: false, problems: [] })
  // Only the headers are new.
  expect(first.added).toBeLessThan(600)

  for (let day = 0; day < 10; day++) {
    passDays(1)
    await work(root, 'kept')
    expect((await backup({ root, repository, keepLast: 1 })).problems).toEqual([])
  }
  expect(await snapshotIds(repository)).toEqual([LAST_OF_DELETED, LAST_OF_SHORTENED, expect.anything()])
  await expectSnapshots([LAST_OF_DELETED, LAST_OF_SHORTENED])
  await expectWhole(repository)
  expect(await digestsOf({ selection: { ids: ['deleted', 'shortened'] } })).toEqual({
    deleted: EXPECTED[LAST_OF_DELETED].deleted,
    shortened: EXPECTED[LAST_OF_SHORTENED].shortened,
  })
  const { sessions } = await inspect({ source: repository, snapshot: LAST_OF_DELETED })
  expect(sessions.map(({ id, mark }) => `${id} ${mark}`)).toEqual(
    expect.arrayContaining(['deleted archived', 'kept pinned']),
  )

  await prune({ root, repository, keepLast: 1, dropDeleted: true })
  expect(await snapshotIds(repository)).toHaveLength(1)
  await expectWhole(repository)
})

it('stores the snapshots that stay in format 2, and harms none if the disk fills meanwhile', async () => {
  const { at, root, repository, expectSnapshots } = await livedIn()
  copy(repository, at('start'))
  const job = () => prune({ root, repository, keepLast: 2 })
  const kept = [LAST_OF_DELETED, ...IDS.slice(4)]
  let nth = 1
  for (; (await withFault('ENOSPC', nth, job)).struck; nth += 3) {
    await expectSnapshots(kept)
    copy(at('start'), repository)
  }
  expect(nth).toBeGreaterThan(20)
  expect(snapshotFilesIn(repository).map((path) => path.split('.').at(-2))).toEqual(['2', '1', '1', '1'])
  await expectSnapshots(kept)
})

it('passes over a revision that an upload left half written', async () => {
  const { repository, expectSnapshots } = await livedIn()
  const [path] = snapshotFilesIn(repository)
  put(path.replace('.1.snapshot', '.2.snapshot'), fs.readFileSync(path).subarray(0, 100))
  await expectSnapshots([IDS[0]])
})
