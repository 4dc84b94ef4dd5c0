// What a cache record says about a session, and how one is made to fit a log.
import { flatten } from '../../system/collections.js'
import type { DshVersion } from '../dsh-version.js'
import { type Header, isFork } from '../log/header.js'
import type { Log } from '../log/log.js'
import { CACHE_FILE_VERSION, type CacheEntry, type CacheRecord } from './cache.js'

/** Whether this is a record of the session, in the folder that it has now. */
export function identifies({ identity }: CacheRecord, header: Header): boolean {
  return identity.createdAt === header.createdAt && identity.cwd === header.cwd
}

/** Whether DSH's list would take the session's title from this record. 0.1 does not mark a fork's, and 0.2 needs that. */
export function isListedBy(dsh: DshVersion, record: CacheRecord, header: Header): boolean {
  if (!identifies(record, header)) return false
  return dsh === '0.1' || (record.identity.isSeeded ?? false) === isFork(header)
}

export function titleIn(record: CacheRecord | undefined): string | undefined {
  const title = record?.rows.title?.val
  return typeof title === 'string' ? title : undefined
}

/** The title in any record of this session, whatever folder or generation it was made for. */
export function cachedTitleOf(header: Header, entries: CacheEntry[]): string | undefined {
  const own = entries.filter(({ record }) => record.identity.createdAt === header.createdAt)
  return own.map(({ record }) => titleIn(record)).find((title) => title !== undefined)
}

export function lastSeqIn({ rows }: CacheRecord): number {
  return Math.max(...Object.values(rows).map(({ seq }) => seq))
}

export function numberIn(record: CacheRecord | undefined, row: string, key: string): number | undefined {
  const value = (record?.rows[row]?.val as Record<string, unknown> | null | undefined)?.[key]
  return typeof value === 'number' ? value : undefined
}

/** From v2 on, a migration numbers the events anew. */
const LAST_UNLABELLED_VERSION = 1

/**
 * The generations whose events a record's rows may count, lowest first. One with no `formatVersion` is from an older
 * runtime, and says nothing of a log that was migrated since.
 */
export function generationsOf({ identity }: CacheRecord, logs: Log[]): Log[] {
  const { formatVersion, createdAt } = identity
  const fits = (version: number): boolean =>
    formatVersion === undefined ? version <= LAST_UNLABELLED_VERSION : version === formatVersion
  return logs.filter(({ header }) => header.createdAt === createdAt && fits(header.version))
}

/** The header has the last word on whatever it states. `earlier` is the identity that the rows were made under. */
function identityOf(header: Header, earlier: CacheRecord['identity'] | undefined): CacheRecord['identity'] {
  const { version, createdAt, cwd, seedLength } = header
  const identity = { ...(earlier ?? { createdAt, ...(version > 0 && { formatVersion: version }) }), cwd }
  if (cwd === undefined) delete identity.cwd
  const statesLineage = isFork(header) || identity.isSeeded !== undefined || identity.formatVersion !== undefined
  if (statesLineage) {
    identity.isSeeded = isFork(header)
    identity.inheritedEventCount ??= seedLength ?? 0
  }
  return identity
}

/** DSH trusts any row within the log's length, so `entries` must come from copies of this log's own history. */
async function entryFor(log: Log, entries: CacheEntry[], cachedTitle: string | undefined): Promise<CacheEntry> {
  const { header } = log
  const facts = await log.facts()
  const rows: CacheRecord['rows'] = {}
  for (const [key, row] of flatten(entries, ({ record }) => Object.entries(record.rows))) {
    const rival = rows[key]
    if (row.seq <= facts.lastSeq && (!rival || (row.ver - rival.ver || row.seq - rival.seq) > 0)) rows[key] = row
  }
  // The cache can miss a rename. The log is the truth, if it has a title at all.
  const title = facts.title?.text ?? cachedTitle ?? null
  if (rows.title?.val !== title) rows.title = { ver: 1, seq: facts.title?.seq ?? facts.lastSeq, val: title }
  const identity = identityOf(header, entries[0]?.record.identity)
  return { version: entries[0]?.version ?? CACHE_FILE_VERSION, record: { identity, rows } }
}

export interface SessionCache {
  /** For the per-session file, which the newer DSH reads. */
  newest: CacheEntry
  /** For an aggregate beside such files, which only an older DSH reads. */
  oldest: CacheEntry
}

/** The records of a session with these generations, lowest first. */
export async function cacheFor(logs: Log[], entries: CacheEntry[]): Promise<SessionCache> {
  const fit = (log: Log): Promise<CacheEntry> =>
    entryFor(
      log,
      entries.filter(({ record }) => generationsOf(record, logs)[0] === log),
      cachedTitleOf(log.header, entries),
    )
  const newest = await fit(logs.at(-1)!)
  return { newest, oldest: logs.length > 1 ? await fit(logs[0]!) : newest }
}
