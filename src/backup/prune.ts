import { resolveRoot, type RootOptions } from '../dsh/layout.js'
import { flatten, sum } from '../system/collections.js'
import { mapConcurrently } from '../system/concurrency.js'
import { PackError } from '../system/errors.js'
import { type Job, type Report, runJob } from '../system/job.js'
import type { Parsed } from '../system/json.js'
import { type Extent, extentsOf } from './extents.js'
import { CopyFinder } from './last-whole-copy.js'
import { type Origin, packName, type SnapshotRef } from './origin.js'
import { checkRanges } from './ranges.js'
import { planRepacking, repack } from './repack.js'
import { ownOriginName, Repository } from './repository.js'
import { reasonsToKeep, type Retention, retentionFlags } from './retention.js'
import { type Loss, rangesOf, type Snapshot } from './snapshot.js'

/** On a remote, each read waits for a program and a request. */
const SNAPSHOTS_AT_ONCE = 4

export interface PruneOptions extends RootOptions, Retention {
  repository: string
  /** The default is this root's own folder. */
  origin?: string
  dryRun?: boolean
}

export interface PrunePolicy extends Retention {
  dryRun?: boolean
  /** Last whole copies that this run has just told the user about, which even `dropDeleted` leaves for a night. */
  spared?: Set<string>
}

export interface Pruning {
  /** Oldest first. A snapshot with no reasons is removed. */
  snapshots: { id: string; time: number; reasons: string[] }[]
  /** Bytes of packs given back; in a dry run, an estimate. */
  freed: number
}

export interface PruneResult extends Pruning, Report {
  repository: string
  origin: string
  dryRun: boolean
}

/** Removes the snapshots that a policy does not keep, and the bytes that only they needed. */
export function prune(options: PruneOptions): Promise<PruneResult> {
  return runJob(options, async (job) => {
    const { dryRun = false } = options
    if (retentionFlags(options).length === 0)
      throw new PackError(
        'usage',
        'Nothing is deleted without a policy.',
        'Give one, such as --keep-daily 7 --keep-weekly 4 --keep-monthly 12.',
      )
    const repository = await Repository.open(options.repository, job)
    const name = options.origin ?? ownOriginName(resolveRoot(options.root))
    if (options.origin === undefined && !repository.originNames.includes(name))
      throw repository.askForOrigin(`${repository.store.location} has no snapshots of this machine's root.`)
    const origin = (await repository.origins(name))[0]!

    const work = async (): Promise<Pruning> =>
      pruneOrigin(origin, origin.snapshots, await checkedNewest(origin, job), options, job)
    return {
      repository: repository.store.location,
      origin: origin.name,
      dryRun,
      ...(await (dryRun ? work() : origin.locked(work))),
    }
  })
}

/** Older snapshots are given up only while the newest is whole. */
async function checkedNewest(origin: Origin, job: Job): Promise<Snapshot | undefined> {
  const ref = origin.snapshots.at(-1)
  const hint = 'Nothing was deleted. Run `dsh-pack backup` to make a whole snapshot first.'
  const newest = ref && (await origin.requireSnapshot(ref, hint))
  if (!newest || (await checkRanges(origin, rangesOf(newest), 'Checking', job)).size === 0) return newest
  throw new PackError(
    'bad-repository',
    `The newest snapshot in ${origin.store.location}, ${ref.id}, has damaged bytes.`,
    hint,
  )
}

/** The caller holds the lock, unless this is a dry run. Snapshots go before the packs that they need. */
export async function pruneOrigin(
  origin: Origin,
  refs: SnapshotRef[],
  newest: Pick<Snapshot, 'contents' | 'losses'> | undefined,
  options: PrunePolicy,
  job: Job,
): Promise<Pruning> {
  const losses = (newest?.losses ?? []).filter(({ snapshot }) => !options.dropDeleted || options.spared?.has(snapshot))
  const reasons = reasonsToKeep(refs, options, losses)
  await keepSoundCopies(origin, refs, losses, reasons, job)
  const snapshots = refs.map(({ id, time }) => ({ id, time, reasons: reasons.get(id)! }))
  const kept = refs.filter(({ id }) => reasons.get(id)!.length > 0)

  const uses = await mapConcurrently(kept, SNAPSHOTS_AT_ONCE, async (ref): Promise<Parsed<Extent[]>> => {
    await job.advance()
    return ref === refs.at(-1) && newest ? { value: extentsOf(rangesOf(newest)) } : origin.readExtents(ref)
  })
  const damagedAt = uses.findIndex(({ value }) => !value)
  if (damagedAt >= 0) {
    const message = `Nothing was deleted, because ${origin.describe(kept[damagedAt]!)} should be kept and is damaged: ${uses[damagedAt]!.fault}. Delete that file, and prune again.`
    job.problems.push({ code: 'damaged-snapshot', message })
    for (const { reasons } of snapshots) if (reasons.length === 0) reasons.push('another snapshot is damaged')
    return { snapshots, freed: 0 }
  }

  const needed = extentsOf(flatten(uses, ({ value }) => value!))
  const repacking = planRepacking(origin.packs, needed, options.dropDeleted ?? false)
  if (options.dryRun) return { snapshots, freed: repacking.freed }

  const packBytes = (): number => sum(origin.packs.values(), (size) => size)
  const before = packBytes()
  await origin.keepOnly(kept)
  await origin.remove(repacking.unused.map(packName))
  try {
    await origin.remove((await repack(origin, kept, repacking, job)).map(packName))
  } catch (error) {
    job.survive(error, 'Snapshots were removed, but not all of their space was given back')
  }
  return { snapshots, freed: Math.max(0, before - packBytes()) }
}

/** Before an older snapshot goes, makes sure that the last whole copies which it could stand in for have not rotted. */
async function keepSoundCopies(
  origin: Origin,
  refs: SnapshotRef[],
  losses: Loss[],
  reasons: Map<string, string[]>,
  job: Job,
): Promise<void> {
  const oldestToGo = refs.findIndex(({ id }) => reasons.get(id)!.length === 0)
  const finder = new CopyFinder(origin, (ranges) => checkRanges(origin, ranges, 'Checking', job))
  for (const { session, snapshot } of oldestToGo < 0 ? [] : losses) {
    const copy =
      refs.findIndex(({ id }) => id === snapshot) > oldestToGo ? await finder.find(session, snapshot) : undefined
    if (copy && copy.ref.id !== snapshot) reasons.get(copy.ref.id)!.push(`last copy of ${session} that has not rotted`)
  }
}
