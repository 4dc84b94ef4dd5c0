import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { Repository } from '../../src/sources/repository/format/repository.js'
import { prune, verify } from '../../src/index.js'
import { Job } from '../../src/system/job.js'
import { cli, cliSignalledAt, wasKilled } from '../support/cli.js'
import { withFault } from '../support/faults.js'
import { copy, filesIn, remove } from '../support/files.js'
import { needs } from '../support/platform.js'
import { recordPowerCuts } from '../support/power-cuts.js'
import { backedUp, expectWhole, packsIn, payloadOf, restoredPayload, snapshotIds } from '../support/repositories.js'
import { work } from '../support/roots.js'

/** As on Windows, which flushes no folder. */
const FEWEST_STEPS = 8

/** Three snapshots. The prune drops the first, and moves what the others need of its pack. */
async function prepared(kind: 'backup' | 'prune') {
  const { at, A, repository, night, plain, archived } = await backedUp()
  const deleted = fs.readFileSync(archived.path).subarray(300, 400)
  remove(archived.path)
  const kept = new Map()
  for (let count = 0; count < 2; count++) {
    kept.set((await night()).snapshot, payloadOf(A))
    await work(A, plain.id)
  }
  copy(repository, at('start'))
  const job = kind === 'backup' ? night : () => prune({ root: A, repository, keepLast: 2, dropDeleted: true })
  const args = [kind, repository, '--root', A, ...(kind === 'prune' ? ['--keep-last', '2', '--drop-deleted'] : [])]

  const expectUnharmed = async () => {
    await expectWhole(repository)
    for (const [id, payload] of kept) expect(await restoredPayload(repository, id, at('R'))).toEqual(payload)
    await job()
    await expectWhole(repository)
    expect(filesIn(repository).filter((path) => path.endsWith('.lock'))).toEqual([])
    if (kind === 'prune')
      expect([
        await snapshotIds(repository),
        packsIn(repository).some((path) => fs.readFileSync(path).includes(deleted)),
      ]).toEqual([[...kept.keys()], false])
    copy(at('start'), repository)
  }
  return { at, A, repository, job, args, expectUnharmed }
}

describe.each(['backup', 'prune'] as const)('%s', (kind) => {
  it('leaves every earlier snapshot whole when the disk fills at any step', async () => {
    const { job, expectUnharmed } = await prepared(kind)
    let nth = 1
    for (; (await withFault('ENOSPC', nth, job)).struck; nth++) await expectUnharmed()
    expect(nth).toBeGreaterThan(FEWEST_STEPS)
  })

  it('leaves every earlier snapshot whole when it is killed at any step', async () => {
    const { args, expectUnharmed } = await prepared(kind)
    let nth = 1
    for (; wasKilled(cliSignalledAt(nth, args)); nth++) await expectUnharmed()
    expect(nth).toBeGreaterThan(FEWEST_STEPS)
  })

  it('leaves every earlier snapshot whole after a power cut, and its own once it has said so', async (test) => {
    needs(test, 'POSIX programs')
    const { at, A, repository, job, expectUnharmed } = await prepared(kind)
    for (const { label, isAfterSuccess, apply } of await recordPowerCuts(at(), job, { limit: 25 })) {
      apply()
      if (kind === 'backup' && isAfterSuccess)
        expect(await restoredPayload(repository, undefined, at('R')), label).toEqual(payloadOf(A))
      await expectUnharmed()
    }
  })

  it('would be caught if it did not flush its packs', async (test) => {
    needs(test, 'POSIX programs')
    const { at, repository, job } = await prepared(kind)
    const harmful = []
    for (const cut of await recordPowerCuts(at(), job, { ignoreFlush: (path) => path.includes('.pack') })) {
      cut.apply()
      if ((await verify({ paths: [repository] })).problems.length > 0) harmful.push(cut.label)
    }
    expect(harmful).not.toEqual([])
  })
})

it('gives status 4 while another run holds the lock', async () => {
  const { A, repository } = await backedUp()
  const [origin] = await (await Repository.open(repository, new Job())).origins()
  await origin.locked(async () => {
    for (const args of [['backup'], ['prune', '--keep-last', '1']])
      expect(cli([...args, repository, '--root', A])).toMatchObject({
        status: 4,
        stderr: expect.stringContaining(`process ${process.pid}`),
      })
  })
  expect(cli(['backup', repository, '--root', A]).status).toBe(0)
})
