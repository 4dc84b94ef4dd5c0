import type { AttachmentRef } from '../dsh/attachments.js'
import { isCurrent, type LogFacts } from '../dsh/log/facts.js'
import { parentOf } from '../dsh/log/header.js'
import type { Log } from '../dsh/log/log.js'
import type { Session } from '../session/session.js'
import { flatten, keyBy, sum } from '../system/collections.js'
import { mapConcurrently } from '../system/concurrency.js'
import type { Job } from '../system/job.js'
import { isSystemError } from '../system/system-errors.js'
import { type ListedWorkspace, logsOf, type Source, workspacesBySession } from './source.js'

export interface SessionInfo {
  id: string
  title: string | null
  cwd: string | null
  /** The title of the workspace that lists it. */
  workspace: string | null
  /** Set for a subagent. */
  parent: string | null
  mark: 'archived' | 'pinned' | null
  /** Milliseconds since 1970: the last prompt or, if none is known, the last write. */
  lastUsed: number
  turns: number | null
  /** Bytes of all its generations. */
  size: number
  /** Its log format versions, lowest first. */
  generations: number[]
}

export interface AttachmentUse {
  session: string
  ref: AttachmentRef
}

const LOGS_AT_ONCE = 8

/** Returns the sessions that have no entry. */
export async function readCaches(sessions: Session[], job: Job): Promise<Session[]> {
  const uncached: Session[] = []
  for (const session of sessions) {
    if (session.cache.length === 0) uncached.push(session)
    if (job.isBreathDue) await job.advance()
  }
  return uncached
}

/** Decodes the logs of which neither the cache nor recorded facts tell the title and the turns. */
export async function learnTitles(sessions: Session[], job: Job): Promise<void> {
  const unknown = (await readCaches(sessions, job)).filter(({ top }) => !top.knownFacts)
  await mapConcurrently(unknown, LOGS_AT_ONCE, ({ top }) => factsIfReadable(top, job))
}

/** Afterwards the known facts of every log are of today's version. */
export async function learnFacts(source: Source, job: Job): Promise<void> {
  const unknown = logsOf(source).filter(({ knownFacts }) => !knownFacts || !isCurrent(knownFacts))
  if (unknown.length === 0) return
  job.begin(
    'Decoding',
    sum(unknown, ({ size }) => size),
  )
  await mapConcurrently(unknown, LOGS_AT_ONCE, (log) => log.facts(job))
}

/** For a look at a log in a root, which may have been deleted meanwhile or lie on a bad sector. */
export async function factsIfReadable(log: Log, job: Job): Promise<LogFacts | undefined> {
  try {
    return await log.facts(job)
  } catch (error) {
    if (isSystemError(error)) return undefined
    throw error
  }
}

/** Each attachment that the known facts of the sessions refer to, once a session. */
export function attachmentUses({ sessions }: Source): AttachmentUse[] {
  return flatten(sessions, ({ id, logs }) => {
    const refs = flatten(logs, ({ knownFacts }) => knownFacts?.attachments ?? [])
    const distinct = refs.length > 1 ? [...keyBy(refs, ({ sha256, name }) => `${sha256}/${name}`).values()] : refs
    return distinct.map((ref) => ({ session: id, ref }))
  })
}

export function describeSession(session: Session, workspace: ListedWorkspace | undefined): SessionInfo {
  const { id, title, header, mark, lastUsed, turns, size, logs } = session
  return {
    id,
    title: title ?? null,
    cwd: header.cwd ?? null,
    workspace: workspace?.title ?? null,
    parent: parentOf(header) ?? null,
    mark: mark ?? null,
    lastUsed,
    turns: turns ?? null,
    size,
    generations: logs.map(({ version }) => version),
  }
}

/** Most recently used first. */
export function describeSessions(source: Source): SessionInfo[] {
  const workspaces = workspacesBySession(source)
  const described = source.sessions.map((session) => describeSession(session, workspaces.get(session.id)))
  return described.sort((a, b) => b.lastUsed - a.lastUsed)
}
