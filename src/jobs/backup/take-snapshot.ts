// One night's snapshot, from checking the last one to reading back the new one.
import { msg } from '../../messages/message.js'
import { toCatalog } from '../../sources/catalog/to-catalog.js'
import { type Copied, copySource } from '../../sources/copy/copy-source.js'
import type { FileFault } from '../../sources/repository/format/fault.js'
import { randomId, type SnapshotRef } from '../../sources/repository/format/names.js'
import { PackWriter } from '../../sources/repository/format/pack-writer.js'
import { distinctFaults, type Packs, type RangeFaults } from '../../sources/repository/format/packs.js'
import { lengthOf, type Range } from '../../sources/repository/format/range.js'
import { NO_RECORDS, type Records } from '../../sources/repository/format/records.js'
import type { SnapshotReader } from '../../sources/repository/format/snapshot-reader.js'
import { writeSnapshot } from '../../sources/repository/format/snapshot-writer.js'
import { type Layer, rangesOf, type Snapshot } from '../../sources/repository/format/snapshot.js'
import type { SetupChoices } from '../../sources/setup/choices.js'
import { logsOf } from '../../sources/source.js'
import { keyBy } from '../../system/collections.js'
import { formatTime } from '../../system/dates.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { Capture } from './capture.js'
import { reportLosses } from './losses.js'
import { withoutOddRecords } from './odd-records.js'
import { sharesWorkspace } from './proof/lists.js'
import { type BackedUpSetup, backedUpSetup, openRootSince, type RootSince } from './root-since.js'

export interface SnapshotTask {
  root: string
  reader: SnapshotReader
  packs: Packs
  rehash: boolean
  choices: SetupChoices
  /** Sessions are about to be removed on its word. */
  isColdStorage?: boolean
}

export interface TakenSnapshot {
  /** As it was read back. */
  snapshot: Snapshot
  /** The one before, if it holds something that the root has just lost. */
  lastCopy: SnapshotRef | undefined
  setup: BackedUpSetup
}

interface StoredRoot extends Omit<TakenSnapshot, 'snapshot'> {
  ref: SnapshotRef
}

/** Each newer one that does not open is a problem. */
export async function lastReadable(reader: SnapshotReader, job: Job): Promise<Snapshot | undefined> {
  const { origin } = reader
  const faults: FileFault[] = []
  let snapshot: Snapshot | undefined
  for (const ref of origin.snapshots.toReversed()) {
    // The next snapshot does not depend on this one's file, so a copy of it will do.
    const read = await reader.open(ref, 'cache')
    snapshot = read.value
    if (!read.fault) break
    faults.push(read.fault)
  }
  for (const fault of distinctFaults(faults)) job.problems.push(origin.problemOf(fault, msg('backup.independent')))
  return snapshot
}

export async function takeSnapshot(task: SnapshotTask, job: Job): Promise<TakenSnapshot> {
  const previous = await lastReadable(task.reader, job)
  const { ref, lastCopy, setup } = await storeRoot(task, previous, job)
  return { snapshot: await readBack(task, ref, previous), lastCopy, setup }
}

/** Its result holds nothing of the sessions, so their memory is free by the time that the snapshot is read back. */
async function storeRoot(task: SnapshotTask, previous: Snapshot | undefined, job: Job): Promise<StoredRoot> {
  const { root, packs, rehash } = task
  const { origin } = packs
  const opened = await openRootSince(root, previous, { ...task.choices, rehash }, job)
  const rotten = await findRot(task, rangesOf(previous?.records.contents.values() ?? []), job)
  const ref = origin.nextRef(opened.source.createdAt)
  if (previous && ref.time < previous.ref.time)
    job.notes.push(msg('backup.clock', { now: formatTime(ref.time), last: formatTime(previous.ref.time) }))

  const writer = new PackWriter(origin)
  let draft: Snapshot
  let setup: BackedUpSetup
  let lastCopy: SnapshotRef | undefined
  try {
    const capture = new Capture(writer, { records: previous?.records ?? NO_RECORDS, rotten, rehash }, job)
    const copied = await copySource(opened.source, capture, { phase: 'Backing up', rehash }, job)
    for (const log of logsOf(copied.source)) capture.addFacts(log)
    setup = backedUpSetup({ ...opened, source: copied.source }, previous)
    await writer.finish()
    const [fault] = (await packs.check(writer.ranges, 'Reading back', job)).values()
    if (fault) throw origin.notReadBack(fault)

    const layers = soundLayers(task, previous, job)
    draft = draftOf(ref, { root, opened, copied, capture, previous, added: writer.ranges, layers })
    draft = { ...draft, records: withoutOddRecords(draft.records, previous?.records ?? NO_RECORDS, job) }
    if (task.isColdStorage) draft.head.coldStorage = true
    if (previous) {
      const { losses, lacksAnything } = await reportLosses({ packs, previous, current: draft }, job)
      draft = { ...draft, records: { ...draft.records, losses } }
      lastCopy = lacksAnything ? previous.ref : undefined
    }
    await job.advance()
  } catch (error) {
    await writer.abandon()
    throw error
  }
  await writeSnapshot(origin, draft)
  return { ref, lastCopy, setup }
}

async function findRot({ packs, rehash }: SnapshotTask, ranges: Range[], job: Job): Promise<RangeFaults> {
  const { origin } = packs
  const rotten =
    origin.store.isRemote && !rehash ? await packs.absent(ranges) : await packs.check(ranges, 'Checking', job)
  const effect = msg('backup.stored-again')
  for (const fault of distinctFaults(rotten.values())) job.problems.push(origin.problemOf(fault, effect))
  return rotten
}

/** The layers of the last snapshot, as far as each still has both its copies. */
function soundLayers({ packs }: SnapshotTask, previous: Snapshot | undefined, job: Job): Layer[] {
  const layers: Layer[] = []
  for (const layer of previous?.layers ?? []) {
    if (layer.fault) {
      const effect = msg('backup.second-copy')
      job.problems.push(packs.origin.problemOf(layer.fault, effect))
      break
    }
    layers.push(layer)
  }
  return layers
}

interface Parts {
  root: string
  opened: RootSince
  copied: Copied
  capture: Capture
  previous: Snapshot | undefined
  added: Range[]
  layers: Layer[]
}

function draftOf(ref: SnapshotRef, { root, opened, copied, capture, previous, added, layers }: Parts): Snapshot {
  const catalog = toCatalog(copied.source, (file) => capture.entryOf(file))
  for (const session of catalog.sessions) session.cacheFingerprint = opened.cacheFingerprints.get(session.id)
  const records: Records = {
    sessions: keyBy(catalog.sessions, ({ id }) => id),
    contents: capture.contents,
    workspaces: keyBy(catalog.workspaces, ({ id }) => id),
    strays: catalog.strays,
    files: keyBy(catalog.files ?? [], ({ file }) => file),
    losses: [],
  }
  const inherited = previous && sharesWorkspace(previous.records, records) ? previous.head.lineage : undefined
  const head = {
    catalog: { ...catalog, sessions: [], workspaces: [], strays: [], files: undefined },
    lineage: inherited ?? randomId(),
    incomplete: copied.isIncomplete || opened.isIncomplete || opened.hasRegistryFault || undefined,
    excluded: opened.excluded.length > 0 ? opened.excluded : undefined,
    cacheFingerprint: opened.cacheFingerprint,
  }
  const size = lengthOf(rangesOf(records.contents.values()))
  const summary = {
    root,
    sessions: records.sessions.size,
    size,
    added: lengthOf(added),
  }
  return { ref, summary, head, layers, records }
}

/** Opens the new snapshot as a restore would, from a fresh listing. */
async function readBack({ reader, packs }: SnapshotTask, ref: SnapshotRef, previous?: Snapshot): Promise<Snapshot> {
  const { origin } = packs
  await origin.refresh()
  // A prune deletes snapshots, then looks for new ones, then deletes bytes. So it sees ours, or we see this.
  if (previous && !origin.has(previous.ref))
    throw new PackError('locked', msg('backup.pruned-meanwhile', { location: origin.location, id: ref.id }))
  const { value: snapshot, fault } = await reader.open(ref)
  if (fault) throw origin.notReadBack(fault)
  const [absent] = (await packs.absent(rangesOf(snapshot.records.contents.values()))).values()
  const lateFault = absent ?? snapshot.layers.find((layer) => layer.fault)?.fault
  if (lateFault) throw origin.notReadBack(lateFault)
  return snapshot
}
