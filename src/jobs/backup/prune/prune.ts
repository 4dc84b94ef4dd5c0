import { resolveRoot, type RootOptions } from '../../../dsh/layout.js'
import { msg } from '../../../messages/message.js'
import { Packs } from '../../../sources/repository/format/packs.js'
import { Repository } from '../../../sources/repository/format/repository.js'
import { SnapshotReader } from '../../../sources/repository/format/snapshot-reader.js'
import { rangesOf, type Snapshot } from '../../../sources/repository/format/snapshot.js'
import { PackError } from '../../../system/errors.js'
import { type Job, type Report, runJob } from '../../../system/job.js'
import { originNameOf } from '../destination.js'
import { pruneOrigin, type Pruning } from './prune-origin.js'
import { type Retention, retentionFlags } from './retention.js'

export interface PruneOptions extends RootOptions, Retention {
  repository: string
  /** The default is this root's own folder. */
  origin?: string
  dryRun?: boolean
}

export interface PruneResult extends Pruning, Report {
  repository: string
  origin: string
  dryRun: boolean
}

/** Removes the snapshots that a policy does not keep and that hold nothing of their own, and bytes that none needs. */
export function prune(options: PruneOptions): Promise<PruneResult> {
  return runJob(options, async (job) => {
    const { dryRun = false } = options
    if (retentionFlags(options).length === 0) throw new PackError('usage', msg('prune.needs-rule'))
    const repository = await Repository.open(options.repository, job)
    const name = options.origin ?? repository.findOriginName(originNameOf(resolveRoot(options.root), repository))
    if (name === undefined)
      throw repository.askForOrigin(msg('prune.other-machines-only', { location: repository.store.location }))
    const origin = await repository.origin(name)

    const work = async (): Promise<Pruning> => {
      const reader = new SnapshotReader(origin)
      const packs = new Packs(origin)
      const newest = await checkedNewest(reader, packs, job)
      if (!dryRun) await repository.mark()
      return pruneOrigin({ reader, packs, policy: options, newest, dryRun, isThorough: true }, job)
    }
    const pruning = await (dryRun ? work() : origin.locked(work))
    return { repository: repository.store.location, origin: origin.name, dryRun, ...pruning }
  })
}

/** Older snapshots are given up only while the newest is whole. */
async function checkedNewest(reader: SnapshotReader, packs: Packs, job: Job): Promise<Snapshot | undefined> {
  const { origin } = reader
  const ref = origin.snapshots.at(-1)
  if (!ref) return undefined
  const hint = msg('prune.back-up-first')
  const newest = await reader.require(ref, hint)
  const [fault] = (await packs.check(rangesOf(newest.records.contents.values()), 'Checking', job)).values()
  if (!fault) return newest
  throw new PackError(
    'bad-repository',
    msg('prune.newest-damaged', { id: ref.id, reason: origin.explain(fault) }),
    hint,
  )
}
