import { msg } from '../messages/message.js'
import { groupBy } from '../system/collections.js'
import { type Header, parentOf } from './log/header.js'
import type { LogFile } from './inventory.js'
import { faultOfFile, isCompressedRoot, isInPlace, type LogFault } from './rules.js'

export type SessionLog = LogFile & { header: Header; headerBytes: number }

export interface SortedLogs {
  /** Each session's generations, lowest first, all from one folder. */
  sessions: Map<string, SessionLog[]>
  /** Files that are no usable generation, and second copies of a session. */
  strays: LogFault<LogFile>[]
}

export function byVersion(left: { version: number }, right: { version: number }): number {
  return left.version - right.version
}

/** Sorts files into sessions by their headers. Of two copies it takes one that is in place, then the later written. */
export function sortLogs(root: string, logs: LogFile[]): SortedLogs {
  const compressedRoot = isCompressedRoot(root, logs)
  const strays: SortedLogs['strays'] = []
  const usable: SessionLog[] = []
  for (const log of logs) {
    const fault = faultOfFile(log, compressedRoot)
    if (fault) strays.push(fault)
    else usable.push(log as SessionLog)
  }

  const sessions = groupBy(usable, (log) => log.header.id)
  for (const [id, copies] of sessions) {
    if (copies.length === 1) continue
    const rank = (log: LogFile): number => Number(isInPlace(root, log))
    const { folder } = copies.toSorted((a, b) => rank(b) - rank(a) || b.stats.mtimeMs - a.stats.mtimeMs)[0]!
    sessions.set(id, copies.filter((log) => log.folder === folder).sort(byVersion))
    for (const log of copies)
      if (log.folder !== folder) strays.push({ code: 'duplicate-session', cause: msg('dsh.copy-of', { folder }), log })
  }
  return { sessions, strays }
}

/** The id that a file belongs to: its header's or, failing that, its folder's name. */
export function idOfFile(log: LogFile): string {
  return log.header?.id ?? log.folder.slice(log.folder.lastIndexOf('/') + 1)
}

/** The chosen sessions and their subagents at any depth, in the order of `all`. */
export function withSubagents<Session>(
  chosen: Session[],
  all: Session[],
  headerOf: (session: Session) => Header,
): Session[] {
  const children = groupBy(all, (session) => parentOf(headerOf(session)))
  const family = new Set(chosen)
  for (const member of family) for (const child of children.get(headerOf(member).id) ?? []) family.add(child)
  return all.filter((session) => family.has(session))
}
