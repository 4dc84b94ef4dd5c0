// Every session that a repository has ever held, over all of its origins and snapshots.
import { hasHeader, type Log } from '../../dsh/log/log.js'
import { Session } from '../../session/session.js'
import { append, flatten } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import type { ListedWorkspace, OpenSource, Source } from '../source.js'
import { readAllCopies, type SessionCopy } from './earlier-copies.js'
import type { Origin } from './format/origin.js'
import { Packs } from './format/packs.js'
import { hasSameBytes, type Range } from './format/range.js'
import { Repository } from './format/repository.js'
import { SnapshotReader } from './format/snapshot-reader.js'
import { bodyRangesOf, logOfStored } from './format/stored-file.js'

/** Where a repository has a copy of a session. */
export interface Place {
  origin: string
  snapshot: string
  /** The origin's newest snapshot no longer has the session. */
  isDeleted: boolean
}

interface Copy extends SessionCopy {
  packs: Packs
  place: Place
}

export interface History extends OpenSource {
  /** The copy of each session that was used last. It has no attachments or other files. */
  readonly source: Source
  /** Of that copy. */
  placeOf(id: string): Place | undefined
  /** Logs that between them hold each byte of all its copies once. One may begin in the middle of a conversation. */
  distinctLogsOf(id: string): { log: Log; place: Place }[]
}

async function copiesIn(origin: Origin, packs: Packs, job: Job): Promise<Copy[]> {
  const reader = new SnapshotReader(origin)
  const newestRef = origin.snapshots.at(-1)
  const newest = newestRef && (await reader.read(newestRef)).value
  const copies = flatten((await readAllCopies(reader, () => true, job)).values(), (each) => each)
  return copies.map((copy) => {
    const isDeleted = newest !== undefined && !newest.records.sessions.has(copy.session.id)
    return { ...copy, packs, place: { origin: origin.name, snapshot: copy.snapshot.id, isDeleted } }
  })
}

function sessionOf({ logs: stored, packs, session: { modifiedAt, mark, cache } }: Copy): Session | undefined {
  const logs = stored.map((file) => logOfStored(file, packs).with({ facts: file.facts })).filter(hasHeader)
  return logs.length > 0 ? new Session({ logs, modifiedAt, mark, readCache: () => cache }) : undefined
}

function sharedCount(ranges: Range[], others: Range[]): number {
  const firstOwn = ranges.findIndex((range, at) => !hasSameBytes(range, others[at]))
  return firstOwn < 0 ? ranges.length : firstOwn
}

/** Ranges end where frames do, so a log can be read from any of them on. */
function distinctLogs(copies: Copy[]): { log: Log; place: Place }[] {
  const read: Range[][] = []
  const found: { log: Log; place: Place }[] = []
  for (const { logs, packs, place } of copies) {
    for (const file of logs.toReversed()) {
      const body = bodyRangesOf(file)
      const ranges = body.slice(Math.max(0, ...read.map((earlier) => sharedCount(body, earlier))))
      if (ranges.length === 0) continue
      read.push(body)
      const log = logOfStored({ ...file, ranges }, packs).with({ headerBytes: 0 })
      if (hasHeader(log)) found.push({ log, place })
    }
  }
  return found
}

function workspacesOf(copies: Copy[]): ListedWorkspace[] {
  const byPath = Map.groupBy(copies, ({ workspace }) => workspace?.path)
  return flatten(byPath.values(), (members) => {
    const workspace = members[0]?.workspace
    return workspace ? [{ ...workspace, sessionIds: members.map(({ session }) => session.id) }] : []
  })
}

/** It reads the snapshots, and no pack. The packs are held open until `close`, so that a prune cannot take them away. */
export async function openHistory(location: string, originName: string | undefined, job: Job): Promise<History> {
  const repository = await Repository.open(location, job)
  const everyPacks = (await repository.origins(originName)).map((origin) => new Packs(origin))
  const copies = new Map<string, Copy[]>()
  const latest = new Map<string, { session: Session; copy: Copy }>()
  for (const packs of everyPacks) {
    const seen = new Set<string>()
    for (const copy of await copiesIn(packs.origin, packs, job)) {
      const { id } = copy.session
      append(copies, id, copy)
      const session = seen.has(id) ? undefined : sessionOf(copy)
      if (!session) continue
      seen.add(id)
      if (session.lastUsed > (latest.get(id)?.session.lastUsed ?? -Infinity)) latest.set(id, { session, copy })
    }
  }

  const source: Source = {
    location: repository.store.location,
    createdAt: Date.now(),
    machine: { host: '', platform: '', home: '' },
    compressed: true,
    workspaces: workspacesOf([...latest.values()].map(({ copy }) => copy)),
    sessions: [...latest.values()].map(({ session }) => session),
    strays: [],
    files: [],
    isFolderGone: () => false,
    hasAttachment: () => false,
    attachment: () => Promise.resolve('missing'),
  }
  const letGo = repository.store.hold?.(
    flatten(everyPacks, ({ names, origin }) => names.map((name) => origin.pathOf(name))),
  )
  return {
    source,
    placeOf: (id) => latest.get(id)?.copy.place,
    distinctLogsOf: (id) => {
      const first = latest.get(id)?.copy
      return distinctLogs([...(first ? [first] : []), ...(copies.get(id) ?? [])])
    },
    close: () => letGo?.(),
  }
}
