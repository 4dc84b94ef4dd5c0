// The steps that bring the registry and the projection cache in line with a plan's logs.
import { isDeepStrictEqual } from 'node:util'
import { AGGREGATE_CACHE, cacheFileOf, REGISTRY } from '../dsh/layout.js'
import type { Root } from '../dsh/root.js'
import type { SessionCache } from '../dsh/storage/cache-record.js'
import { type Aggregate, aggregateChunks, recordsOf } from '../dsh/storage/cache.js'
import { type Registry, registryBytes } from '../dsh/storage/registry.js'
import { hasByteOrderMark, type StorageFile } from '../dsh/storage/storage-file.js'
import { jsonBytes } from '../system/json.js'
import { type Group, stampAt, stampOf } from './plan.js'

/** The stamp that a storage had when the plan read it, so that a write since then is noticed and not undone. */
function stampWhenRead({ stats }: StorageFile<unknown>): string | undefined {
  return stats && stampOf(stats)
}

export function registryGroups({ registry: file }: Root, registry: Registry): Group[] {
  if (isDeepStrictEqual(registry, file.value) && !hasByteOrderMark(file)) return []
  const bytes = registryBytes(registry)
  return [{ steps: [{ path: REGISTRY, before: stampWhenRead(file), content: () => [bytes], size: bytes.length }] }]
}

/**
 * Writes records in the layouts that the root uses, or both if it has neither. DSH skips its import of the aggregate
 * once the per-session folder exists, so that folder is never made beside one. `mended` replaces the aggregate's records.
 */
export function cacheGroups(
  { path: root, cache }: Root,
  records: Map<string, SessionCache>,
  mended?: Map<string, unknown>,
): Group[] {
  if (records.size === 0 && !mended) return []
  const isFresh = !cache.hasAggregate && !cache.hasFolder
  const groups: Group[] = []

  if (cache.hasAggregate || isFresh) {
    const aggregate: Aggregate | undefined = cache.aggregate.value
    const merged = new Map(mended ?? recordsOf(aggregate))
    for (const [id, { oldest }] of records) merged.set(id, oldest.record)
    const content = (): Buffer[] => aggregateChunks(aggregate, merged)
    groups.push({ steps: [{ path: AGGREGATE_CACHE, before: stampWhenRead(cache.aggregate), content }] })
  }
  for (const [session, { newest }] of cache.hasFolder || isFresh ? records : []) {
    const path = cacheFileOf(session)
    if (!path) continue
    const before = isFresh ? undefined : stampAt(root, path)
    groups.push({ session, steps: [{ path, before, content: () => [jsonBytes(newest)] }] })
  }
  return groups
}

/** The aggregate's records less those of these sessions, for `cacheGroups`. Undefined if it has none of theirs. */
export function withoutRecords({ cache }: Root, ids: ReadonlySet<string>): Map<string, unknown> | undefined {
  const records = recordsOf(cache.aggregate.value)
  const others = new Map([...records].filter(([id]) => !ids.has(id)))
  return others.size < records.size ? others : undefined
}
