// The projection cache, which gives DSH's list its titles, in both layouts.
import * as z from 'zod/mini'
import { msg, type Text } from '../../messages/message.js'
import { validate } from '../../system/json.js'
import { largeJson } from '../../system/large-json.js'
import { fingerprintOf, statOf } from '../../system/read.js'
import { AGGREGATE_CACHE, CACHE_FOLDER, cacheFileOf, inRoot } from '../layout.js'
import { naturalSchema } from '../log/header.js'
import { parserOf, readStorageFile, type StorageFile } from './storage-file.js'

const rowSchema = z.object({ ver: naturalSchema, seq: z.int().check(z.gte(-1)), val: z.nonoptional(z.unknown()) })

export const recordSchema = z.object({
  identity: z.object({
    createdAt: naturalSchema,
    cwd: z.optional(z.string()),
    formatVersion: z.optional(naturalSchema),
    isSeeded: z.optional(z.boolean()),
    inheritedEventCount: z.optional(naturalSchema),
  }),
  rows: z.record(z.string(), rowSchema),
})
export type CacheRecord = z.infer<typeof recordSchema>

/** A per-session file. A record of the aggregate is handled in the same shape. */
export interface CacheEntry {
  version: number
  record: CacheRecord
}

export const CACHE_FILE_VERSION = 7
const OLDEST_CACHE_FILE_VERSION = 3

/** The rows that hold no path. DSH would trust a path in any other, and recomputes what is absent. */
const PORTABLE_ROWS = ['title', 'sessionListMetadata', 'sessionStats', 'tokenUsage']

const aggregateSchema = z.object({
  unit: z.object({ name: z.literal('session_projcache'), version: z.literal(3) }),
  tables: z.object({ sessions: z.optional(z.record(z.string(), z.unknown())) }),
})
export type Aggregate = z.infer<typeof aggregateSchema>

export const parseAggregate = parserOf(aggregateSchema)
export const parseCacheFile = parserOf(
  z.object({ version: z.int().check(z.gte(OLDEST_CACHE_FILE_VERSION)), record: z.unknown() }),
)

export function recordsOf(aggregate: Aggregate | undefined): Map<string, unknown> {
  return new Map(Object.entries(aggregate?.tables.sessions ?? {}))
}

export function aggregateChunks(aggregate: Aggregate | undefined, records: Map<string, unknown>): Buffer[] {
  const base = aggregate ?? { unit: { name: 'session_projcache', version: 3 }, global: null, tables: {} }
  return largeJson({ ...base, tables: { ...base.tables, sessions: Object.fromEntries(records) } }, 3)
}

/** One of these in the aggregate stops an older DSH from starting. */
export function recordFaults(aggregate: Aggregate | undefined): Map<string, Text> {
  const faults = new Map<string, Text>()
  for (const [id, record] of recordsOf(aggregate)) {
    const { fault } = validate(recordSchema, record)
    if (fault) faults.set(id, msg('dsh.in-record', { id, reason: fault }))
  }
  return faults
}

function portable(version: number, stored: unknown): CacheEntry | undefined {
  const { identity, rows: all } = (stored ?? {}) as Partial<CacheRecord>
  const rows: CacheRecord['rows'] = {}
  for (const key of PORTABLE_ROWS) if (all?.[key]) rows[key] = all[key]
  const record = validate(recordSchema, { identity, rows }).value
  return record && { version, record }
}

export function entryInFile(
  file: StorageFile<{ version: number; record: unknown }> | undefined,
): CacheEntry | undefined {
  return file?.value && portable(file.value.version, file.value.record)
}

export function entryInAggregate({ value }: StorageFile<Aggregate>, id: string): CacheEntry | undefined {
  const records = value?.tables.sessions
  return records && Object.hasOwn(records, id) ? portable(CACHE_FILE_VERSION, records[id]) : undefined
}

/** Reads files only as they are asked for. Entries hold the portable rows; a record that is not valid is absent. */
export class ProjectionCache {
  readonly hasFolder: boolean
  readonly hasAggregate: boolean
  /** Changes whenever the aggregate may have; empty if there is none. */
  readonly aggregateFingerprint: string
  readonly #root: string
  #aggregate: StorageFile<Aggregate> | undefined

  constructor(root: string) {
    const stats = statOf(inRoot(root, AGGREGATE_CACHE))
    this.#root = root
    this.hasFolder = statOf(inRoot(root, CACHE_FOLDER)) !== undefined
    this.hasAggregate = stats !== undefined
    this.aggregateFingerprint = stats ? fingerprintOf(stats) : ''
  }

  get aggregate(): StorageFile<Aggregate> {
    this.#aggregate ??= readStorageFile(this.#root, AGGREGATE_CACHE, parseAggregate)
    return this.#aggregate
  }

  /** Why the aggregate could not be read, if it was needed. */
  get fault(): Text | undefined {
    return this.#aggregate?.fault
  }

  fileOf(id: string): StorageFile<{ version: number; record: unknown }> | undefined {
    const path = this.hasFolder ? cacheFileOf(id) : undefined
    return path === undefined ? undefined : readStorageFile(this.#root, path, parseCacheFile)
  }

  fromFile(id: string, file = this.fileOf(id)): CacheEntry | undefined {
    return entryInFile(file)
  }

  fromAggregate(id: string): CacheEntry | undefined {
    return entryInAggregate(this.aggregate, id)
  }

  /** The file's entry, then the aggregate's, which is not read if `suffices` accepts the first. */
  entriesOf(id: string, suffices: (entry: CacheEntry) => boolean = () => false): CacheEntry[] {
    const own = this.fromFile(id)
    return own && suffices(own) ? [own] : [own, this.fromAggregate(id)].filter((entry) => entry !== undefined)
  }

  /** Changes whenever the session's own file may have; empty if it has none. */
  fingerprintOf(id: string): string {
    const path = this.hasFolder ? cacheFileOf(id) : undefined
    const stats = path === undefined ? undefined : statOf(inRoot(this.#root, path))
    return stats ? fingerprintOf(stats) : ''
  }
}
