// What a cache record says about a session, and how one is made to fit a log.
import { flatten } from '../system/collections.js'
import { CACHE_FILE_VERSION, type CacheEntry, type CacheRecord } from './cache.js'
import type { LogFacts } from './facts.js'
import type { Header } from './header.js'

export interface KnownLog {
  header: Header
  facts: Pick<LogFacts, 'lastSeq' | 'title'>
}

/** Whether DSH would use this record for the session. */
export function identifies({ identity }: CacheRecord, header: Header): boolean {
  return identity.createdAt === header.createdAt && identity.cwd === header.cwd
}

export function titleIn(record: CacheRecord | undefined): string | undefined {
  const title = record?.rows.title?.val
  return typeof title === 'string' ? title : undefined
}

export function lastSeqIn({ rows }: CacheRecord): number {
  return Math.max(...Object.values(rows).map(({ seq }) => seq))
}

export function numberIn(record: CacheRecord | undefined, row: string, key: string): number | undefined {
  const value = (record?.rows[row]?.val as Record<string, unknown> | null | undefined)?.[key]
  return typeof value === 'number' ? value : undefined
}

/**
 * The generations that a record may have been made from, lowest first. Runtimes that wrote no `formatVersion` were
 * the older ones, but did write more than one format.
 */
export function generationsOf<Log extends { header: Header }>({ identity }: CacheRecord, logs: Log[]): Log[] {
  const { formatVersion, createdAt } = identity
  return logs.filter(
    ({ header }) => header.createdAt === createdAt && (formatVersion ?? header.version) === header.version,
  )
}

function identityOf({ version, createdAt, isSeeded, seedLength }: Header): CacheRecord['identity'] {
  const seeded = isSeeded ?? seedLength !== undefined
  return {
    createdAt,
    ...(version > 0 && { formatVersion: version }),
    ...((version > 0 || seeded) && { isSeeded: seeded, inheritedEventCount: seedLength ?? 0 }),
  }
}

/** DSH trusts any row within the log's length, so `entries` must come from copies of this log's own history. */
function entryFor({ header, facts }: KnownLog, entries: CacheEntry[]): CacheEntry {
  const rows: CacheRecord['rows'] = {}
  for (const [key, row] of flatten(entries, ({ record }) => Object.entries(record.rows))) {
    const rival = rows[key]
    if (row.seq <= facts.lastSeq && (!rival || (row.ver - rival.ver || row.seq - rival.seq) > 0)) rows[key] = row
  }
  // The cache can miss a rename. The log is the truth.
  const title = facts.title?.text ?? null
  if (rows.title?.val !== title) rows.title = { ver: 1, seq: facts.title?.seq ?? facts.lastSeq, val: title }
  const identity = { ...(entries[0]?.record.identity ?? identityOf(header)), cwd: header.cwd }
  if (identity.cwd === undefined) delete identity.cwd
  return { version: entries[0]?.version ?? CACHE_FILE_VERSION, record: { identity, rows } }
}

export interface SessionCache {
  /** For the per-session file, which the newer DSH reads. */
  newest: CacheEntry
  /** For an aggregate beside such files, which only an older DSH reads. */
  oldest: CacheEntry
}

/** The records of a session with these generations, lowest first. */
export function cacheFor(logs: KnownLog[], entries: CacheEntry[]): SessionCache {
  const fit = (log: KnownLog): CacheEntry =>
    entryFor(
      log,
      entries.filter(({ record }) => generationsOf(record, logs)[0] === log),
    )
  const newest = fit(logs.at(-1)!)
  return { newest, oldest: logs.length > 1 ? fit(logs[0]!) : newest }
}
