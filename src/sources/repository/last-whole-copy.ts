// Finds sessions that the newest snapshot no longer holds in full.
import type { LogFacts } from '../../dsh/log/facts.js'
import { parentOf } from '../../dsh/log/header.js'
import { msg, type Text } from '../../messages/message.js'
import { memoize, unique } from '../../system/collections.js'
import { formatTime } from '../../system/dates.js'
import type { Job } from '../../system/job.js'
import type { SessionEntry } from '../catalog/catalog.js'
import { headerOf } from '../catalog/from-catalog.js'
import { isNamedBy, matchId } from '../select.js'
import { copyIn, readAllCopies, type SessionCopy } from './earlier-copies.js'
import type { SnapshotRef } from './format/names.js'
import type { Loss, Records } from './format/records.js'
import type { SnapshotReader } from './format/snapshot-reader.js'
import { rangesOf, type Snapshot } from './format/snapshot.js'
import { grafted } from './graft.js'
import type { SnapshotFiles } from './snapshot-files.js'

type Member = Pick<Loss, 'session' | 'parent'>

/** What a restore would get out of a copy, by its highest generation. */
interface Worth {
  copy: SessionCopy
  version: number
  isWhole: boolean
  lastSeq: number
  hasRot: boolean
}

function memberOf(session: SessionEntry): Member {
  const header = headerOf(session)
  return { session: session.id, parent: header && parentOf(header) }
}

/** The sessions that are named, and their subagents at any depth. */
function familyOf(typedIds: string[], members: Member[], location: Text): Set<string> {
  const known = unique(members.map(({ session }) => session))
  const children = Map.groupBy(members, ({ parent }) => parent)
  const family = new Set(typedIds.map((typed) => matchId(typed, known, location)))
  for (const id of family) for (const { session } of children.get(id) ?? []) family.add(session)
  return family
}

function standingLosses({ records }: Snapshot, reader: SnapshotReader): Loss[] {
  const present = new Set(reader.origin.snapshots.map(({ id }) => id))
  return records.losses.filter(({ snapshot }) => present.has(snapshot))
}

/** Of each of the session's generations. Undefined if the snapshot lacks the session. */
function factsIn({ records }: Snapshot, id: string): (LogFacts | undefined)[] | undefined {
  return records.sessions.get(id)?.logs.map(({ file }) => records.contents.get(file)?.facts)
}

/** The session may have been restored since. `readEarlier` gives the snapshot that its loss names. */
async function isStillLost(
  session: string,
  newest: Snapshot,
  readEarlier: () => Promise<Snapshot | undefined>,
): Promise<boolean> {
  const now = factsIn(newest, session)
  if (!now || now.some((facts) => facts?.fault)) return true
  const earlier = await readEarlier()
  const before = earlier && factsIn(earlier, session)
  return before?.length === now.length && before.some((facts, at) => (facts?.lastSeq ?? -1) > (now[at]?.lastSeq ?? -1))
}

export async function noteEarlierCopies(newest: Snapshot, reader: SnapshotReader, job: Job): Promise<void> {
  const lost = new Set<string>()
  for (const [id, losses] of Map.groupBy(standingLosses(newest, reader), ({ snapshot }) => snapshot)) {
    const ref = reader.origin.snapshots.find((each) => each.id === id)
    const readEarlier = memoize<void, Promise<Snapshot | undefined>>(async () => ref && (await reader.read(ref)).value)
    for (const { session } of losses) if (await isStillLost(session, newest, readEarlier)) lost.add(session)
  }
  const ids = [...lost]
  if (ids.length === 0) return
  job.notes.push(msg('repository.earlier-copies', { ids }))
}

/** The newest snapshot's records, with the last whole copy of each session that is named and of its subagents. */
export async function withLastWholeCopies(
  files: SnapshotFiles,
  reader: SnapshotReader,
  newest: Snapshot,
  typedIds: string[],
  job: Job,
): Promise<Records> {
  let { records } = newest
  const losses = standingLosses(newest, reader)
  const members = [...[...newest.records.sessions.values()].map(memberOf), ...newest.records.strays, ...losses]
  if (typedIds.every((typed) => members.some(({ session }) => isNamedBy(typed, session)))) {
    const family = familyOf(typedIds, members, files.location)
    if (!losses.some(({ session }) => family.has(session)) && (await isSound(family, files, newest, job)))
      return records
  }

  const mayBeWanted = (session: SessionEntry): boolean =>
    memberOf(session).parent !== undefined || typedIds.some((typed) => isNamedBy(typed, session.id))
  const copies = await readAllCopies(reader, mayBeWanted, job)
  const everyMember = [...members, ...[...copies.values()].flat().map(({ session }) => memberOf(session))]
  const readEarlier = memoize((ref: SnapshotRef) => reader.require(ref, msg('repository.choose-another')))
  for (const id of familyOf(typedIds, everyMember, files.location)) {
    const worths: Worth[] = []
    for (const copy of copies.get(id) ?? []) worths.push(await worthOf(copy, files, job))
    const best = bestOf(worths, newest, job)
    if (!best || best.snapshot.id === newest.ref.id) continue
    const earlier = await readEarlier(best.snapshot)
    records = grafted(records, earlier.records, best)
  }
  return records
}

/** One check for the whole family, which on a remote is one fetch. */
async function isSound(family: Set<string>, files: SnapshotFiles, newest: Snapshot, job: Job): Promise<boolean> {
  const sessions = [...family].flatMap((id) => newest.records.sessions.get(id) ?? [])
  const logs = sessions.flatMap((session) => copyIn(newest, session).logs)
  if (sessions.length < family.size || logs.some(({ facts }) => facts?.fault)) return false
  return (await files.check(rangesOf(logs), job)).size === 0
}

async function worthOf(copy: SessionCopy, files: SnapshotFiles, job: Job): Promise<Worth> {
  const faults = await files.check(rangesOf(copy.logs), job)
  const worth: Worth = { copy, version: -1, isWhole: false, lastSeq: -1, hasRot: faults.size > 0 }
  for (const stored of copy.logs) {
    if (!stored.log) continue
    const salvage = await files.salvage(files.logOf(stored), stored.ranges, faults)
    const facts = salvage ? salvage.start?.knownFacts : stored.facts
    if (facts)
      Object.assign(worth, { version: stored.log.header.version, isWhole: !facts.fault, lastSeq: facts.lastSeq })
  }
  return worth
}

function compareWorth(left: Worth, right: Worth): number {
  return Number(left.isWhole) - Number(right.isWhole) || left.version - right.version || left.lastSeq - right.lastSeq
}

/** `worths` come newest first, and of equal ones the newest is taken. */
function bestOf(worths: Worth[], newest: Snapshot, job: Job): SessionCopy | undefined {
  const [best] = worths.toSorted((a, b) => compareWorth(b, a))
  if (!best) return undefined
  const { snapshot, session } = best.copy
  const later = worths.slice(0, worths.indexOf(best))
  if (snapshot.id !== newest.ref.id) {
    const note = msg('repository.from-earlier', {
      session: session.id,
      snapshot: snapshot.id,
      time: formatTime(snapshot.time),
    })
    if (!later.some(({ hasRot }) => hasRot)) job.notes.push(note)
    else
      job.problems.push({
        code: 'damaged-pack',
        session: session.id,
        message: msg('repository.later-copy-damaged', { note }),
      })
  }
  const damaged = later.find(({ isWhole, lastSeq }) => !isWhole && lastSeq > best.lastSeq)
  if (damaged)
    job.notes.push(msg('repository.longer-copy', { snapshot: damaged.copy.snapshot.id, session: session.id }))
  return best.copy
}
