// The registry and the aggregate cache hold every session's entries, and DSH rewrites them whole.
import { isDeepStrictEqual } from 'node:util'
import { AGGREGATE_CACHE, inRoot, REGISTRY } from '../dsh/layout.js'
import { aggregateChunks, parseAggregate, recordsOf } from '../dsh/storage/cache.js'
import { delist } from '../dsh/storage/registry-edit.js'
import { rebaseRegistry } from '../dsh/storage/registry-rebase.js'
import { emptyRegistry, listingsOf, parseRegistry, registryBytes } from '../dsh/storage/registry.js'
import { readWhole, unlessMissing } from '../system/read.js'
import { type JournalStep, savedPath } from './journal.js'

/** Undefined stands for no file. */
type Bytes = Buffer | undefined

export function isSharedStorage(path: string): boolean {
  return path === REGISTRY || path === AGGREGATE_CACHE
}

export function versionsOf(root: string, id: number, step: JournalStep): Record<'before' | 'after' | 'current', Bytes> {
  const saved = (side: 'before' | 'after'): Bytes =>
    step[side] === undefined ? undefined : readWhole(savedPath(root, id, step, side))
  return {
    before: saved('before'),
    after: saved('after'),
    current: unlessMissing(() => readWhole(inRoot(root, step.path))),
  }
}

/**
 * What the file should hold for the change `from` → `to` to be made in `current`, leaving the `except` sessions
 * their cache records and their places in the lists. Undefined if that cannot be told, because a version is unreadable.
 */
export function rebaseStorage(
  path: string,
  from: Bytes,
  to: Bytes,
  current: Bytes,
  except = new Set<string>(),
): { bytes: Bytes } | undefined {
  const isUntouched = isDeepStrictEqual(current, from) || isDeepStrictEqual(current, to)
  const spared = path === REGISTRY ? unlistedAmong(except, to) : except
  if (isUntouched && spared.size === 0) return { bytes: to }
  if (path === AGGREGATE_CACHE) return { bytes: rebaseAggregate(from, to, current, except) }
  const [before, after, now] = [from, to, current].map((bytes) =>
    bytes ? parseRegistry(bytes).value : emptyRegistry(false),
  )
  return before && after && now && { bytes: registryBytes(rebaseRegistry(delist(before, spared), after, now)) }
}

function unlistedAmong(sessions: Set<string>, bytes: Bytes): Set<string> {
  const registry = sessions.size > 0 && bytes ? parseRegistry(bytes).value : undefined
  if (!registry) return new Set()
  const listings = listingsOf(registry)
  return new Set([...sessions].filter((id) => !listings.has(id)))
}

/** A record follows its log, so ours replaces even one that DSH has written since. */
function rebaseAggregate(from: Bytes, to: Bytes, current: Bytes, except: Set<string>): Bytes {
  const [before, after, now] = [from, to, current].map((bytes) => bytes && parseAggregate(bytes).value)
  if (to && !after) return to
  const [had, has, records] = [recordsOf(before), recordsOf(after), recordsOf(now)]
  for (const id of new Set([...had.keys(), ...has.keys()])) {
    if (except.has(id) || isDeepStrictEqual(had.get(id), has.get(id))) continue
    if (has.has(id)) records.set(id, has.get(id))
    else records.delete(id)
  }
  return !to && records.size === 0 ? undefined : Buffer.concat(aggregateChunks(now, records))
}
