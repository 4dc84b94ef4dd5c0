// Finds sessions that the newest snapshot no longer holds in full.
import { parentOf } from '../../dsh/log/header.js'
import { headerOf, type SessionEntry } from '../catalog.js'
import { matchId, namedBy } from '../select.js'
import { groupBy, unique } from '../../system/collections.js'
import { formatTime } from '../../system/dates.js'
import type { Job } from '../../system/job.js'
import { copyIn, readAllCopies, type SessionCopy } from './earlier-copies.js'
import type { Content, Loss } from './format/records.js'
import type { SnapshotReader } from './format/snapshot-reader.js'
import { rangesOf, type Snapshot } from './format/snapshot.js'
import type { SnapshotSource } from './snapshot-source.js'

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
  return { session: session.id, parent: parentOf(headerOf(session)) }
}

/** The sessions that are named, and their subagents at any depth. */
function familyOf(typedIds: string[], members: Member[], location: string): Set<string> {
  const known = unique(members.map(({ session }) => session))
  const children = groupBy(members, ({ parent }) => parent)
  const family = new Set(typedIds.map((typed) => matchId(typed, known, location)))
  for (const id of family) for (const { session } of children.get(id) ?? []) family.add(session)
  return family
}

function standingLosses({ records }: Snapshot, reader: SnapshotReader): Loss[] {
  const present = new Set(reader.origin.snapshots.map(({ id }) => id))
  return records.losses.filter(({ snapshot }) => present.has(snapshot))
}

export function noteEarlierCopies(newest: Snapshot, reader: SnapshotReader, job: Job): void {
  const { sessions, contents } = newest.records
  const isLost = ({ session }: Loss): boolean =>
    sessions.get(session)?.logs.some(({ file }) => contents.get(file)?.facts?.fault) ?? true
  const ids = unique(
    standingLosses(newest, reader)
      .filter(isLost)
      .map(({ session }) => session),
  )
  if (ids.length === 0) return
  job.notes.push(
    `Earlier snapshots hold copies of sessions that are deleted or damaged in this one. Name them by id: ${ids.join(', ')}.`,
  )
}

/** Makes the newest snapshot's source hold the last whole copy of each session that is named, and of its subagents. */
export async function addLastWholeCopies(
  source: SnapshotSource,
  reader: SnapshotReader,
  newest: Snapshot,
  typedIds: string[],
  job: Job,
): Promise<void> {
  const losses = standingLosses(newest, reader)
  const members = [...[...newest.records.sessions.values()].map(memberOf), ...newest.records.strays, ...losses]
  const isNamedBy = (typed: string): ((id: string) => boolean) => namedBy({ ids: [typed] }) ?? (() => false)
  if (typedIds.map(isNamedBy).every((isNamed) => members.some(({ session }) => isNamed(session)))) {
    const family = familyOf(typedIds, members, source.location)
    if (!losses.some(({ session }) => family.has(session)) && (await isSound(family, source, newest, job))) return
  }

  const isNamed = typedIds.map(isNamedBy)
  const mayBeWanted = (session: SessionEntry): boolean =>
    memberOf(session).parent !== undefined || isNamed.some((test) => test(session.id))
  const copies = await readAllCopies(reader, mayBeWanted, job)
  const everyMember = [...members, ...[...copies.values()].flat().map(({ session }) => memberOf(session))]
  for (const id of familyOf(typedIds, everyMember, source.location)) {
    const worths: Worth[] = []
    for (const copy of copies.get(id) ?? []) worths.push(await worthOf(copy, source, job))
    takeBest(worths, source, newest, job)
  }
}

/** One check for the whole family, which on a remote is one fetch. */
async function isSound(family: Set<string>, source: SnapshotSource, newest: Snapshot, job: Job): Promise<boolean> {
  const sessions = [...family].flatMap((id) => newest.records.sessions.get(id) ?? [])
  const logs = sessions.flatMap((session) => copyIn(newest, session).logs)
  if (sessions.length < family.size || logs.some(({ facts }) => facts?.fault)) return false
  return (await source.check(rangesOf(logs), job)).size === 0
}

async function worthOf(copy: SessionCopy, source: SnapshotSource, job: Job): Promise<Worth> {
  const faults = await source.check(rangesOf(copy.logs), job)
  const worth: Worth = { copy, version: -1, isWhole: false, lastSeq: -1, hasRot: faults.size > 0 }
  for (const stored of copy.logs) {
    if (!stored.log) continue
    const salvage = await source.salvage(stored.log, stored, faults)
    const facts = salvage ? salvage.start?.facts : stored.facts
    if (facts)
      Object.assign(worth, { version: stored.log.header.version, isWhole: !facts.fault, lastSeq: facts.lastSeq })
  }
  return worth
}

function compareWorth(left: Worth, right: Worth): number {
  return Number(left.isWhole) - Number(right.isWhole) || left.version - right.version || left.lastSeq - right.lastSeq
}

/** `worths` come newest first, and of equal ones the newest is taken. */
function takeBest(worths: Worth[], source: SnapshotSource, newest: Snapshot, job: Job): void {
  const [best] = worths.toSorted((a, b) => compareWorth(b, a))
  if (!best) return
  const { snapshot, session } = best.copy
  const later = worths.slice(0, worths.indexOf(best))
  if (snapshot.id !== newest.ref.id) {
    graft(source, best.copy)
    const note = `The newest snapshot has no whole copy of all of session ${session.id}, so it comes from ${snapshot.id} of ${formatTime(snapshot.time)}.`
    if (!later.some(({ hasRot }) => hasRot)) job.notes.push(note)
    else job.problems.push({ code: 'damaged-pack', session: session.id, message: `${note} A later copy has rotted.` })
  }
  const damaged = later.find(({ isWhole, lastSeq }) => !isWhole && lastSeq > best.lastSeq)
  if (damaged)
    job.notes.push(
      `Snapshot ${damaged.copy.snapshot.id} holds a longer but damaged copy of session ${session.id}. To mend that one, restore it with --snapshot into a root that lacks the session, and then restore the session by id.`,
    )
}

function graft(source: SnapshotSource, { session, logs, attachments, workspace: home }: SessionCopy): void {
  const { id } = session
  const { sessions, workspaces, strays } = source.catalog
  const contents: Content[] = logs.map(({ file, ranges, facts }) => ({ file, ranges, facts }))
  for (const content of contents) source.contents.set(content.file, content)
  for (const content of attachments) if (!source.contents.has(content.file)) source.contents.set(content.file, content)

  const listed = workspaces.map((workspace) => ({
    ...workspace,
    sessionIds: workspace.sessionIds.filter((each) => each !== id),
  }))
  const same = listed.find((workspace) => workspace.id === home?.id && workspace.path === home.path)
  same?.sessionIds.push(id)
  source.catalog = {
    ...source.catalog,
    workspaces: home && !same ? [...listed, { ...home, sessionIds: [id] }] : listed,
    sessions: [...sessions.filter((each) => each.id !== id), session],
    strays: strays.filter((stray) => stray.session !== id),
  }
}
