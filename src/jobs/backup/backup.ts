import { noteUnfinishedChange } from '../../changes/history.js'
import { resolveRoot, type RootOptions } from '../../dsh/layout.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { msg } from '../../messages/message.js'
import { Packs } from '../../sources/repository/format/packs.js'
import { SnapshotReader } from '../../sources/repository/format/snapshot-reader.js'
import type { Summary } from '../../sources/repository/format/snapshot.js'
import type { SetupChoices } from '../../sources/setup/choices.js'
import { checkSetupChoices } from '../../sources/setup/with-setup.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { type DestinationOptions, openForBackup, remember, vanishedOrigin } from './destination.js'
import { checkBackupRoot } from './preconditions.js'
import { previewBackup } from './preview.js'
import { pruneOrigin, type Pruning } from './prune/prune-origin.js'
import { type Retention, retentionFlags } from './prune/retention.js'
import type { BackedUpSetup } from './root-since.js'
import { takeSnapshot } from './take-snapshot.js'

export interface BackupOptions extends RootOptions, DestinationOptions, Retention, SetupChoices {
  /** Read every file, even one that looks unchanged, and on a remote every stored byte too. */
  rehash?: boolean
  /** Write nothing: estimate the snapshot from file sizes, and say what the policy would remove after it. */
  dryRun?: boolean
}

export interface BackupResult extends Summary, Report {
  repository: string
  origin: string
  /** This run made the repository. */
  created: boolean
  /** Null in a dry run. */
  snapshot: string | null
  /** `new` on a remote, where older packs are only seen to be there and large enough. */
  readBack: 'all' | 'new' | 'none'
  setup: BackedUpSetup
  /** Null without a retention policy. */
  pruning: Pruning | null
}

/** Makes a snapshot of a root, storing only what is new, and reads it back. It is safe while DSH is running. */
export function backup(options: BackupOptions): Promise<BackupResult> {
  return runJob(options, (job) => backUp(options, job))
}

export async function backUp(
  options: BackupOptions,
  job: Job,
  { isColdStorage = false } = {},
): Promise<Omit<BackupResult, keyof Report>> {
  const { rehash = false } = options
  const root = resolveRoot(options.root)
  noteOtherHomes(options, job)
  const policy = retentionFlags(options).length > 0 ? options : undefined
  checkBackupRoot(root, options.repository)
  const choices = { include: options.include, exclude: options.exclude }
  checkSetupChoices(root, choices)
  noteUnfinishedChange(root, job)
  const { origin, created, expectsSnapshots } = await openForBackup(root, options, job)
  const place = { repository: origin.store.location, origin: origin.name, created }
  const reader = new SnapshotReader(origin, { readsEveryCopy: rehash || !origin.store.isRemote })
  const packs = new Packs(origin)
  if (options.dryRun) {
    const preview = await previewBackup(root, reader, packs, policy, choices, job)
    return { ...place, snapshot: null, readBack: 'none', ...preview }
  }

  if (!rehash) origin.useCache()
  return origin.locked(async () => {
    if (expectsSnapshots && origin.snapshots.length === 0) throw vanishedOrigin(root, origin)
    const { snapshot, lastCopy, setup } = await takeSnapshot(
      { root, reader, packs, rehash, choices, isColdStorage },
      job,
    )
    await remember(root, origin, job)
    let pruning: Pruning | null = null
    try {
      if (policy) pruning = await pruneOrigin({ reader, packs, policy, newest: snapshot, spared: lastCopy }, job)
    } catch (error) {
      job.survive(error, msg('backup.prune-failed'))
    }
    const readBack = origin.store.isRemote && !rehash ? 'new' : 'all'
    return { ...place, snapshot: snapshot.ref.id, ...snapshot.summary, readBack, setup, pruning }
  })
}
