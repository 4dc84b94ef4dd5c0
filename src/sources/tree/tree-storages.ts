// The workspaces and titles of a DSH folder that is read as a tree.
import { AGGREGATE_CACHE, cacheFileOf, REGISTRY } from '../../dsh/layout.js'
import type { Listing } from '../../dsh/root.js'
import {
  type CacheEntry,
  entryInAggregate,
  entryInFile,
  parseAggregate,
  parseCacheFile,
} from '../../dsh/storage/cache.js'
import { parseRegistry } from '../../dsh/storage/registry.js'
import type { StorageFile } from '../../dsh/storage/storage-file.js'
import { msg } from '../../messages/message.js'
import { collect } from '../../system/chunks.js'
import { keyBy } from '../../system/collections.js'
import { reasonOf } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import type { Parsed } from '../../system/json.js'
import { MAX_METADATA_BYTES } from '../archive/format.js'
import type { TreeFile } from './file-tree.js'
import { isFaultOfFile } from './left-out.js'

export async function readStorages(
  files: TreeFile[],
  ids: Iterable<string>,
  job: Job,
): Promise<Pick<Listing, 'registry' | 'cache'>> {
  const byPath = keyBy(files, ({ path }) => path)
  const registry = await readStorage(byPath, REGISTRY, parseRegistry)
  const aggregate = await readStorage(byPath, AGGREGATE_CACHE, parseAggregate)
  const entries = new Map<string, CacheEntry[]>()
  for (const id of ids) {
    const own = await readStorage(byPath, cacheFileOf(id) ?? '', parseCacheFile)
    const found = [entryInFile(own), entryInAggregate(aggregate, id)]
    entries.set(
      id,
      found.filter((entry) => entry !== undefined),
    )
    await job.advance()
  }
  return { registry, cache: { fault: aggregate.fault, entriesOf: (id) => entries.get(id) ?? [] } }
}

async function readStorage<Value>(
  files: Map<string, TreeFile>,
  path: string,
  parse: (bytes: Buffer) => Parsed<Value>,
): Promise<StorageFile<Value>> {
  const file = files.get(path)
  if (!file) return { path }
  if (file.link !== undefined) return { path, fault: msg('tree.is-link') }
  if (file.size > MAX_METADATA_BYTES) return { path, fault: msg('tree.storage-too-large') }
  try {
    return { path, ...parse(await collect(file.read())) }
  } catch (error) {
    if (!isFaultOfFile(error)) throw error
    return { path, fault: msg('dsh.unreadable', { reason: reasonOf(error) }) }
  }
}
