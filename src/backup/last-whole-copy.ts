// Finds sessions that the newest snapshot no longer holds in full.
import { parentOf } from '../dsh/header.js'
import { headerOf, logsOf, type SessionEntry, workspacesBySession } from '../source/catalog.js'
import { matchId } from '../source/select.js'
import { groupBy, keyBy, unique } from '../system/collections.js'
import { formatTime } from '../system/dates.js'
import type { Job } from '../system/job.js'
import type { Origin, SnapshotRef } from './origin.js'
import type { SnapshotSource } from './snapshot-source.js'
import { type Content, contentsByFile, type Loss, type Range, type Snapshot } from './snapshot.js'

interface Copy {
  ref: SnapshotRef
  snapshot: Snapshot
  session: SessionEntry
}

interface Indexed {
  snapshot: Snapshot
  sessions: Map<string, SessionEntry>
  contents: Map<string, Content>
}

function indexed(snapshot: Snapshot): Indexed {
  return { snapshot, sessions: keyBy(snapshot.catalog.sessions, ({ id }) => id), contents: contentsByFile(snapshot) }
}

/** Returns the keys of the ranges that are damaged. */
type Check = (ranges: Range[]) => Promise<Set<string>>

/** Looks for a session whose bytes have not rotted, from one snapshot backwards. */
export class CopyFinder {
  readonly #origin: Origin
  readonly #check: Check
  readonly #known: { id: string; snapshot: Snapshot } | undefined
  #last: { id: string; found: Indexed | undefined } | undefined

  constructor(origin: Origin, check: Check, known?: { id: string; snapshot: Snapshot }) {
    this.#origin = origin
    this.#check = check
    this.#known = known
  }

  async find(id: string, from: string): Promise<Copy | undefined> {
    const refs = this.#origin.snapshots
    for (const ref of refs.slice(0, refs.findIndex((each) => each.id === from) + 1).reverse()) {
      const found = await this.#open(ref)
      if (!found) continue
      const session = found.sessions.get(id)
      if (!session) return undefined
      const ranges = session.logs.flatMap(({ file }) => found.contents.get(file)!.ranges)
      if ((await this.#check(ranges)).size === 0) return { ref, snapshot: found.snapshot, session }
    }
    return undefined
  }

  async #open(ref: SnapshotRef): Promise<Indexed | undefined> {
    if (this.#last?.id !== ref.id) {
      const snapshot = ref.id === this.#known?.id ? this.#known.snapshot : (await this.#origin.readSnapshot(ref)).value
      this.#last = { id: ref.id, found: snapshot && indexed(snapshot) }
    }
    return this.#last.found
  }
}

/** A session that went on after it was cut short has newer turns than its last whole copy. */
function isStillLost(source: SnapshotSource, session: SessionEntry | undefined, { version, lastSeq }: Loss): boolean {
  if (version === undefined) return false
  const top = session?.logs.at(-1)
  if (!top || top.header.version !== version) return !top || top.header.version < version
  const facts = source.factsOf(top.file)!
  return facts.fault !== undefined || facts.lastSeq < lastSeq
}

/** For each session, the loss that goes furthest. */
function greatestLosses(source: SnapshotSource, losses: Loss[]): Map<string, Loss> {
  const present = new Map(source.catalog.sessions.map((session) => [session.id, session]))
  const standing = losses.filter((loss) => isStillLost(source, present.get(loss.session), loss))
  return new Map(
    standing.sort((a, b) => a.version! - b.version! || a.lastSeq - b.lastSeq).map((loss) => [loss.session, loss]),
  )
}

/** Makes the newest snapshot's source hold the last whole copy of each session that is named, and of its subagents. */
export async function addLastWholeCopies(
  source: SnapshotSource,
  origin: Origin,
  newest: { id: string; snapshot: Snapshot },
  typedIds: string[],
  job: Job,
): Promise<void> {
  const { catalog } = newest.snapshot
  const losses = greatestLosses(
    source,
    newest.snapshot.losses.filter(({ snapshot }) => origin.snapshots.some(({ id }) => id === snapshot)),
  )
  if (typedIds.length === 0 && losses.size > 0)
    job.notes.push(
      `Earlier snapshots hold whole copies of sessions that are deleted or damaged in this one. Name them by id: ${[...losses.keys()].join(', ')}.`,
    )
  if (typedIds.length === 0) return

  const members = [
    ...catalog.sessions.map((each) => ({ session: each.id, parent: parentOf(headerOf(each)) })),
    ...losses.values(),
  ]
  const known = unique([...members, ...catalog.strays].map(({ session }) => session))
  const children = groupBy(members, ({ parent }) => parent)
  const wanted = new Set(typedIds.map((typed) => matchId(typed, known, source.location)))
  for (const id of wanted) for (const { session } of children.get(id) ?? []) wanted.add(session)
  const check: Check = (ranges) => source.check(ranges, job)
  if (source.isRemote) {
    // One fetch for the whole family, where the search below would make a request for each member.
    const logs = logsOf({ sessions: catalog.sessions.filter(({ id }) => wanted.has(id) && !losses.has(id)) })
    await check(logs.flatMap(({ file }) => source.contents.get(file)!.ranges))
  }

  const finder = new CopyFinder(origin, check, newest)
  for (const id of wanted) {
    const loss = losses.get(id)
    const copy = await finder.find(id, loss?.snapshot ?? newest.id)
    if (!copy && loss)
      job.problems.push({
        code: 'damaged-pack',
        session: id,
        message: `Session ${id} is ${loss.kind}, and its earlier copies have rotted in the repository.`,
      })
    if (!copy || copy.ref.id === newest.id) continue
    graft(source, copy)
    const note = `Session ${id} is ${loss?.kind ?? 'rotten'} in the newest snapshot, so it comes from ${copy.ref.id} of ${formatTime(copy.ref.time)}.`
    if (copy.ref.id === loss?.snapshot) job.notes.push(note)
    else
      job.problems.push({
        code: 'damaged-pack',
        session: id,
        message: `${note} A later copy has rotted, and may have had more turns.`,
      })
  }
}

function graft(source: SnapshotSource, { snapshot, session }: Copy): void {
  const { id, logs } = session
  const { sessions, workspaces, strays } = source.catalog
  for (const content of snapshot.contents)
    if (logs.some(({ file }) => file === content.file) || !source.contents.has(content.file))
      source.contents.set(content.file, content)

  const home = workspacesBySession(snapshot.catalog).get(id)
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
