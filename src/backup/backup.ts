import { noteUnfinishedChange } from '../changes/history.js'
import { resolveRoot, type RootOptions } from '../dsh/layout.js'
import { RootSource } from '../source/root-source.js'
import { unique } from '../system/collections.js'
import { type Job, type Report, runJob } from '../system/job.js'
import { Capture } from './capture.js'
import { findLosses } from './harm.js'
import { type Origin, packName } from './origin.js'
import { PackWriter } from './pack-writer.js'
import { checkBackupRoot } from './preconditions.js'
import { previewBackup } from './preview.js'
import { pruneOrigin, type PrunePolicy, type Pruning } from './prune.js'
import { absentRanges, checkRanges, packOfKey, readBack } from './ranges.js'
import { checkOriginName, ownOriginName, Repository } from './repository.js'
import { type Retention, retentionFlags } from './retention.js'
import { SnapshotSource } from './snapshot-source.js'
import { lengthOf, rangesOf, type Snapshot, type Summary } from './snapshot.js'

export interface BackupOptions extends RootOptions, Retention {
  /** A folder or `rclone:REMOTE:PATH`; made on first use. */
  repository: string
  /** The name of this root's folder in the repository. The default comes from the host's name and the root's path. */
  origin?: string
  /** Read every file, even one that looks unchanged, and on a remote every stored byte too. */
  rehash?: boolean
  /** Write nothing: estimate the snapshot from file sizes, and say what the policy would remove after it. */
  dryRun?: boolean
}

export interface BackupResult extends Summary, Report {
  repository: string
  origin: string
  /** Null in a dry run. */
  snapshot: string | null
  /** `new` on a remote, where older packs are only seen to be there and large enough. */
  readBack: 'all' | 'new' | 'none'
  /** Null without a retention policy. */
  pruning: Pruning | null
}

/** Makes a snapshot of a root, storing only what is new, and reads it back. It is safe while DSH is running. */
export function backup(options: BackupOptions): Promise<BackupResult> {
  return runJob(options, async (job): Promise<Omit<BackupResult, keyof Report>> => {
    const root = resolveRoot(options.root)
    const prunes = retentionFlags(options).length > 0
    const name = options.origin === undefined ? ownOriginName(root) : checkOriginName(options.origin)
    checkBackupRoot(root, options.repository)
    noteUnfinishedChange(root, job)
    const origin = (
      await Repository.open(options.repository, job, { ifAbsent: options.dryRun ? 'pretend' : 'create' })
    ).originFor(name)
    const { location, isRemote } = origin.store
    const place = { repository: location, origin: origin.name }
    if (options.dryRun)
      return {
        ...place,
        snapshot: null,
        readBack: 'none',
        ...(await previewBackup(origin, root, prunes ? options : undefined, job)),
      }

    return origin.locked(async () => {
      const { id, snapshot, reported } = await takeSnapshot(origin, root, options.rehash ?? false, job)
      const pruning = prunes ? await pruneAfter(origin, snapshot, { ...options, spared: reported }, job) : null
      return {
        ...place,
        snapshot: id,
        ...snapshot.summary,
        readBack: isRemote && !options.rehash ? 'new' : 'all',
        pruning,
      }
    })
  })
}

async function takeSnapshot(
  origin: Origin,
  root: string,
  rehash: boolean,
  job: Job,
): Promise<{ id: string; snapshot: Snapshot; reported?: Set<string> }> {
  await origin.keepOnly(origin.snapshots)
  const previous = await origin.lastReadable(job)
  const source = await RootSource.open(root, job, {
    since: (!rehash && previous?.snapshot.catalog) || { sessions: [] },
  })
  const older = rangesOf(previous?.snapshot ?? { contents: [] })
  const rotten =
    origin.store.isRemote && !rehash ? absentRanges(origin, older) : await checkRanges(origin, older, 'Checking', job)
  for (const pack of unique([...rotten].map(packOfKey))) {
    const path = origin.pathOf(packName(pack))
    const message = `${path} is damaged or missing. What the source still has of it was stored again; \`dsh-pack verify\` shows which earlier snapshots it harms.`
    job.problems.push({ code: 'damaged-pack', path, message })
  }

  const packs = new PackWriter(origin)
  const ref = origin.nextRef(source.catalog.createdAt)
  let snapshot: Snapshot
  let harm: Awaited<ReturnType<typeof findLosses>> | undefined
  try {
    const capture = new Capture(source, packs, { snapshot: previous?.snapshot, rotten, rehash }, job)
    await capture.run()
    await packs.finish()
    await readBack(origin, packs.ranges, job)

    const { catalog } = source
    const contents = [...capture.contents.values()]
    const summary = {
      root,
      sessions: catalog.sessions.length,
      size: lengthOf(rangesOf({ contents })),
      added: lengthOf(packs.ranges),
    }
    snapshot = { summary, catalog, contents, losses: [] }
    const current = new SnapshotSource(origin, ref.id, snapshot)
    harm = previous && (await findLosses({ origin, previous, current, changed: capture.changed }, job))
    snapshot.losses = harm?.losses ?? []
    await job.advance()
  } catch (error) {
    await packs.abandon()
    throw error
  }
  await origin.writeSnapshot(ref, snapshot)
  return { id: ref.id, snapshot, reported: harm?.reported }
}

/** The snapshot is made, so a failure from here on is a problem and not a failed backup. */
async function pruneAfter(origin: Origin, snapshot: Snapshot, policy: PrunePolicy, job: Job): Promise<Pruning | null> {
  try {
    return await pruneOrigin(origin, origin.snapshots, snapshot, policy, job)
  } catch (error) {
    job.survive(error, 'The snapshot was made, but pruning failed')
    return null
  }
}
