// A prune: work out what may go, stop on any doubt, and delete in an order that is safe to interrupt.
import { msg } from '../../../messages/message.js'
import {
  isLayerName,
  isPackName,
  isUnfinishedName,
  parseSnapshotName,
  type SnapshotRef,
} from '../../../sources/repository/format/names.js'
import type { Origin } from '../../../sources/repository/format/origin.js'
import { sum } from '../../../system/collections.js'
import type { Job } from '../../../system/job.js'
import { convertSnapshots } from './convert.js'
import { findDoubts, goneAfter } from './doubts.js'
import { Ledger } from './ledger.js'
import { mergePacks } from './merge-packs.js'
import { type Survey, surveySnapshots, type SurveyTask } from './survey.js'
import { planSweep, type Sweep } from './sweep.js'

const SMALL_PACKS_TO_MERGE = 16
/** Merging costs a remote three requests a pack, so a nightly run does it seldom. */
const SMALL_PACKS_TO_MERGE_IN_PASSING = 100

export interface Pruning {
  /** Oldest first. A snapshot with no reasons is removed. */
  snapshots: { id: string; time: number; reasons: string[] }[]
  /** Bytes given back; in a dry run, an estimate. */
  freed: number
  /** Bytes that no snapshot needs now, which a prune gives back once they have waited for a week. */
  waiting: number
}

export interface PruneTask extends SurveyTask {
  dryRun?: boolean
  /** The user asked for a prune, rather than for a backup. */
  isThorough?: boolean
}

export async function pruneOrigin(task: PruneTask, job: Job): Promise<Pruning> {
  const { packs, dryRun = false, isThorough = false } = task
  const { origin } = packs
  const ledger = await Ledger.read(origin)
  const survey = await surveySnapshots(task, job)
  const doubts = await findDoubts(survey, packs, ledger)
  for (const { reasons } of survey.verdicts)
    if (doubts.length > 0 && reasons.length === 0) reasons.push(msg('prune.stopped'))
  for (const doubt of doubts) if (!job.problems.some(({ path }) => path === doubt.path)) job.problems.push(doubt)
  ledger.gone = goneAfter(survey, ledger)
  const snapshots = survey.verdicts.map(({ ref, reasons }) => ({
    id: ref.id,
    time: ref.time,
    reasons: reasons.map((reason) => job.say(reason)),
  }))

  if (doubts.length > 0) {
    if (!dryRun && ledger.faults.length === 0) {
      await ledger.save()
      await origin.remove(ledger.names)
    }
    return { snapshots, freed: 0, waiting: 0 }
  }

  const smallPacks = origin.store.isRemote && !isThorough ? SMALL_PACKS_TO_MERGE_IN_PASSING : SMALL_PACKS_TO_MERGE
  const sweep = await planSweep(survey, packs, ledger, smallPacks)
  if (dryRun) return { snapshots, freed: sweep.freed, waiting: sweep.waiting }

  const sizeBefore = storedBytes(origin)
  await ledger.save()
  const dropped = survey.verdicts.filter(({ reasons }) => reasons.length === 0).map(({ ref }) => ref)
  await origin.remove([...filesOfSnapshots(dropped, origin), ...ledger.names])
  try {
    await giveBackSpace(survey, sweep, task, job)
  } catch (error) {
    job.survive(error, msg('prune.space-not-freed'))
  }
  return { snapshots, freed: Math.max(0, sizeBefore - storedBytes(origin)), waiting: sweep.waiting }
}

function storedBytes({ files }: Origin): number {
  return sum(files, ([name, size]) => (isPackName(name) || isLayerName(name) ? size : 0))
}

/** Every revision. */
function filesOfSnapshots(refs: SnapshotRef[], { files }: Origin): string[] {
  const ids = new Set(refs.map(({ id, number }) => `${number}-${id}`))
  return [...files.keys()].filter((name) => {
    const ref = parseSnapshotName(name)
    return ref !== undefined && ids.has(`${ref.number}-${ref.id}`)
  })
}

async function giveBackSpace(survey: Survey, sweep: Sweep, { reader, packs }: PruneTask, job: Job): Promise<void> {
  const { origin } = packs
  // Bytes that have not waited may be needed by a backup that ran beside this prune, should the lock have failed.
  if (survey.dropsDeleted && sweep.freed > 0 && (await hasNewSnapshot(survey, origin))) {
    job.notes.push(msg('prune.backup-meanwhile'))
    return
  }
  // Without its mark, an unfinished snapshot of format 1 would look damaged.
  await origin.remove(sweep.unused.filter((name) => !isUnfinishedName(name)))
  await origin.remove(sweep.unused.filter(isUnfinishedName))
  await mergePacks(sweep.toMerge, survey.kept, packs, job)
  await convertSnapshots(survey.toConvert, reader, job)
}

async function hasNewSnapshot({ verdicts }: Survey, origin: Origin): Promise<boolean> {
  const known = new Set(verdicts.map(({ ref }) => ref.id))
  await origin.refresh()
  return origin.snapshots.some(({ id }) => !known.has(id))
}
