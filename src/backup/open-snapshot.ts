// Finds the snapshot that a command means.
import { withSubagents } from '../dsh/sessions.js'
import { headerOf, type SessionEntry, workspacesBySession } from '../source/catalog.js'
import { matchId } from '../source/select.js'
import { unique } from '../system/collections.js'
import { formatTime, parseTime } from '../system/dates.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import type { Origin, SnapshotRef } from './origin.js'
import { Repository } from './repository.js'
import { SnapshotSource } from './snapshot-source.js'
import type { Loss, Snapshot } from './snapshot.js'

export interface SnapshotChoice {
  /** An id or its prefix, or a date, which means the last snapshot up to then. The default is the newest. */
  snapshot?: string
  /** Which machine's snapshots, where a repository holds several. */
  origin?: string
}

const EARLIER = 'Choose another with --snapshot; `dsh-pack snapshots` lists them.'

async function choose(
  repository: Repository,
  { snapshot, origin }: SnapshotChoice,
): Promise<{ origin: Origin; ref: SnapshotRef }> {
  const wanted = snapshot?.trim().toLowerCase() ?? 'latest'
  const all = (await repository.origins(origin)).flatMap((each) => each.snapshots.map((ref) => ({ origin: each, ref })))
  const until = wanted === 'latest' ? Infinity : parseTime(wanted)?.end
  // An id such as 12d45f00 may be cut to 12d, which is also an age.
  const byId = all.filter(({ ref }) => wanted.length >= (until === undefined ? 1 : 8) && ref.id.startsWith(wanted))
  if (byId.length > 1)
    throw new PackError(
      'ambiguous',
      `"${snapshot}" starts the ids of ${byId.length} snapshots.`,
      'Give more of the id.',
    )
  if (byId[0]) return byId[0]

  const { location } = repository.store
  const found = all.findLast(({ ref }) => until !== undefined && ref.time <= until)
  if (!found)
    throw new PackError(
      'no-match',
      `${location} has no snapshot${snapshot === undefined ? '' : ` for "${snapshot}"`}.`,
      '`dsh-pack snapshots` lists them. Dates go year first.',
    )
  if (unique(all.map((each) => each.origin)).length > 1)
    throw repository.askForOrigin(`${location} holds the snapshots of several machines.`)
  return found
}

/** With no snapshot named, each of `ids` that has been damaged, cut short or deleted is taken from its last whole copy. */
export async function openSnapshot(
  location: string,
  choice: SnapshotChoice,
  ids: string[],
  job: Job,
): Promise<SnapshotSource> {
  const { origin, ref } = await choose(await Repository.open(location, job), choice)
  const snapshot = await origin.requireSnapshot(ref, EARLIER)
  const source = new SnapshotSource(origin, ref.id, snapshot)
  if (choice.snapshot !== undefined) return source

  const present = new Map(snapshot.catalog.sessions.map((session) => [session.id, session]))
  const refOf = (loss: Loss): SnapshotRef | undefined => origin.snapshots.find(({ id }) => id === loss.snapshot)
  const losses = new Map(
    snapshot.losses
      .filter((loss) => refOf(loss) && isStillLost(source, present.get(loss.session), loss))
      .map((loss) => [loss.session, loss]),
  )
  if (ids.length === 0 && losses.size > 0)
    job.notes.push(
      `Earlier snapshots hold whole copies of sessions that are deleted or damaged in this one. Name them by id: ${[...losses.keys()].join(', ')}.`,
    )

  const known = unique([...present.keys(), ...losses.keys(), ...snapshot.catalog.strays.map(({ session }) => session)])
  for (const typed of ids) {
    const loss = losses.get(matchId(typed, known, source.location))
    if (!loss) continue
    const earlier = refOf(loss)!
    graft(source, await origin.requireSnapshot(earlier, EARLIER), loss.session, (id) => losses.has(id))
    job.notes.push(
      `Session ${loss.session} is ${loss.kind} in the newest snapshot, so it comes from ${earlier.id} of ${formatTime(earlier.time)}.`,
    )
  }
  return source
}

/** A session that went on after it was cut short has newer turns than its last whole copy. */
function isStillLost(source: SnapshotSource, session: SessionEntry | undefined, { version, lastSeq }: Loss): boolean {
  const top = session?.logs.at(-1)
  if (!top || top.header.version !== version) return !top || top.header.version < version
  const facts = source.factsOf(top.file)!
  return facts.fault !== undefined || facts.lastSeq < lastSeq
}

/** Puts a session of an earlier snapshot, and those of its subagents that are lost too, in place of the source's. */
function graft(source: SnapshotSource, earlier: Snapshot, id: string, isLost: (id: string) => boolean): void {
  const { sessions, workspaces, strays } = source.catalog
  const all = earlier.catalog.sessions
  const taken = withSubagents(
    all.filter((session) => session.id === id),
    all,
    headerOf,
  ).filter((session) => isLost(session.id))
  const ids = new Set(taken.map((session) => session.id))
  const files = new Set(taken.flatMap(({ logs }) => logs.map(({ file }) => file)))
  for (const content of earlier.contents)
    if (files.has(content.file) || !source.contents.has(content.file)) source.contents.set(content.file, content)

  const home = workspacesBySession(earlier.catalog).get(id)
  const listed = workspaces.map((workspace) => ({
    ...workspace,
    sessionIds: workspace.sessionIds.filter((each) => each !== id),
  }))
  const same = listed.find((workspace) => workspace.id === home?.id && workspace.path === home.path)
  same?.sessionIds.push(id)
  source.catalog = {
    ...source.catalog,
    workspaces: home && !same ? [...listed, { ...home, sessionIds: [id] }] : listed,
    sessions: [...sessions.filter((session) => !ids.has(session.id)), ...taken],
    strays: strays.filter(({ session }) => !ids.has(session)),
  }
}
