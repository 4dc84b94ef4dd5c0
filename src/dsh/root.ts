import type { Job } from '../system/job.js'
import { realFolder } from '../system/paths.js'
import { type Inventory, type KnownHeader, takeInventory } from './inventory.js'
import { inRoot } from './layout.js'
import { isCompressedRoot } from './rules.js'
import { ProjectionCache } from './storage/cache.js'
import { readRegistry, type Registry } from './storage/registry.js'
import type { StorageFile } from './storage/storage-file.js'

/**
 * DSH's data folder as it was found, however damaged. Each file keeps the stats that it had before it was read, so a
 * plan that is made from a root fails if anything that it replaces has changed since.
 */
export interface Root extends Readonly<Inventory> {
  readonly path: string
  /** Whether DSH is set to compress its logs here. */
  readonly compressed: boolean
  readonly registry: StorageFile<Registry>
  readonly cache: ProjectionCache
}

/** What tells which sessions a DSH folder has. One in a ZIP has this too. */
export interface Listing extends Pick<Root, 'path' | 'logs' | 'compressed' | 'registry'> {
  readonly cache: Pick<ProjectionCache, 'entriesOf' | 'fault'>
}

export async function readRoot(path: string, job: Job, known?: KnownHeader): Promise<Root> {
  const { logs, others, links } = await takeInventory(path, job, known)
  const compressed = isCompressedRoot(path, logs)
  return { path, logs, others, links, compressed, registry: readRegistry(path), cache: new ProjectionCache(path) }
}

/** Links to a disk that is not connected, or to a folder that has gone. */
export function brokenLinksOf({ path: root, links }: Root): string[] {
  return links.filter((link) => !realFolder(inRoot(root, link)))
}
