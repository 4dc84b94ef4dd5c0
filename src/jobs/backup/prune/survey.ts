// Goes through an origin's snapshots, newest first, and works out which of them may go.
import { msg, type Text } from '../../../messages/message.js'
import type { FileFault } from '../../../sources/repository/format/fault.js'
import { layerNames, type SnapshotRef } from '../../../sources/repository/format/names.js'
import type { Packs } from '../../../sources/repository/format/packs.js'
import { keyOf, type Range } from '../../../sources/repository/format/range.js'
import type { Content } from '../../../sources/repository/format/records.js'
import type { SnapshotReader } from '../../../sources/repository/format/snapshot-reader.js'
import { type Snapshot, wasMadeInFormat1 } from '../../../sources/repository/format/snapshot.js'
import { unique } from '../../../system/collections.js'
import type { Job } from '../../../system/job.js'
import { Holdings, type Lack, lacksAnything } from '../proof/holdings.js'
import { reasonsToKeep, type Retention } from './retention.js'

export interface SurveyTask {
  reader: SnapshotReader
  packs: Packs
  policy: Retention
  /** A snapshot that this run has opened already or, in a dry run, only imagines. */
  newest?: Snapshot
  /** A last copy that this run has just told the user about, which even `dropDeleted` leaves for a night. */
  spared?: SnapshotRef
}

export interface Verdict {
  ref: SnapshotRef
  /** Why it stays. One with no reason goes. */
  reasons: Text[]
  fault?: FileFault
}

/** What some snapshots need. */
export class Needs {
  /** By key. Each file's are together and in order. */
  readonly ranges = new Map<string, Range>()
  readonly layerFiles = new Set<string>()

  add({ layers }: Snapshot, contents: Iterable<Content>): void {
    for (const { ranges } of contents) for (const range of ranges) this.ranges.set(keyOf(range), range)
    for (const { id } of layers) for (const name of layerNames(id)) this.layerFiles.add(name)
  }
}

export interface Survey {
  /** Oldest first. */
  verdicts: Verdict[]
  kept: Needs
  /** It may leave out what `kept` has. */
  dropped: Needs
  /** Format 1 kept no record of what it pruned, so no snapshot before its last one can be missed. */
  lastOfFormat1: number
  /** Those that stay and are stored in format 1, oldest first. */
  toConvert: SnapshotRef[]
  /** Whether last copies are being let go. */
  dropsDeleted: boolean
}

export async function surveySnapshots(task: SurveyTask, job: Job): Promise<Survey> {
  const { reader, packs, policy, newest } = task
  const listed = reader.origin.snapshots.map((ref) => (ref.id === newest?.ref.id ? newest.ref : ref))
  const refs = unique(newest ? [...listed, newest.ref] : listed)
  const byPolicy = reasonsToKeep(refs, policy)
  const holdings = new Holdings(packs, job)
  const witnesses = new Set<SnapshotRef>()
  const droppedRecords = new WeakSet<Content>()
  const dropsDeleted = letsLastCopiesGo(task, job)
  const survey: Survey = {
    verdicts: [],
    kept: new Needs(),
    dropped: new Needs(),
    lastOfFormat1: 0,
    toConvert: [],
    dropsDeleted,
  }

  for (const ref of refs.toReversed()) {
    await job.advance()
    const { value: snapshot, fault } =
      ref === newest?.ref ? { value: newest, fault: undefined } : await reader.read(ref, 'cache')
    const reasons = byPolicy.get(ref) ?? []
    survey.verdicts.unshift({ ref, reasons, fault })
    if (!snapshot) continue
    if (wasMadeInFormat1(snapshot)) survey.lastOfFormat1 = Math.max(survey.lastOfFormat1, ref.number)

    if (snapshot.head.coldStorage) reasons.push(job.say(msg('remove.kept-for-good')))
    const needsProof = !dropsDeleted || !isSuperseded(ref, task)
    if (reasons.length === 0 && needsProof) {
      const lack = await holdings.lackOf(snapshot)
      if (lacksAnything(lack)) reasons.push(...reasonsFor(lack))
      else for (const witness of lack.witnesses) witnesses.add(witness)
    }
    if (reasons.length > 0) survey.kept.add(snapshot, holdings.add(snapshot))
    else survey.dropped.add(snapshot, notYetIn(droppedRecords, holdings.unheld(snapshot).values()))
    if (reasons.length > 0 && !snapshot.head.layers) survey.toConvert.unshift(ref)
  }

  for (const verdict of survey.verdicts) {
    // What vouches for a snapshot must open from the store itself, as it would for a restore.
    if (witnesses.has(verdict.ref) && verdict.ref !== newest?.ref) verdict.fault = await faultOf(task, verdict.ref)
  }
  return survey
}

async function faultOf({ reader }: SurveyTask, ref: SnapshotRef): Promise<FileFault | undefined> {
  return (await reader.open(ref)).fault
}

/**
 * Only a later look at the root shows that something was deleted. After runs that overlapped, or snapshots that came
 * late, the number alone does not say which was later.
 */
function isSuperseded({ id, number, time }: SnapshotRef, { newest, spared }: SurveyTask): boolean {
  return newest !== undefined && id !== spared?.id && number < newest.ref.number && time <= newest.ref.time
}

/** A file that could not be read was not deleted. */
function letsLastCopiesGo({ policy, newest }: SurveyTask, job: Job): boolean {
  if (!policy.dropDeleted || !newest?.head.incomplete) return policy.dropDeleted ?? false
  job.notes.push(msg('prune.drop-not-applied'))
  return false
}

function notYetIn(seen: WeakSet<Content>, all: Iterable<Content>): Content[] {
  const contents = [...all].filter((content) => !seen.has(content))
  for (const content of contents) seen.add(content)
  return contents
}

function reasonsFor({ files, attachments, labels, setup }: Lack): Text[] {
  const sessions = unique(files.map(({ session }) => session))
  const [only] = sessions
  // A session's marks and attachments go with it, so they need no mention of their own.
  if (only !== undefined)
    return [
      msg('prune.last-copy', {
        what: sessions.length === 1 ? only : msg('common.sessions', { count: sessions.length }),
      }),
    ]
  return [
    ...(attachments > 0 ? [msg('prune.last-attachments', { attachments })] : []),
    ...(setup.length > 0 ? [msg('setup.last-copy', { count: setup.length })] : []),
    ...(labels.length > 0 ? [msg('prune.last-labels')] : []),
  ]
}
