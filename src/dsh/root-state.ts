import type { Job } from '../system/job.js'
import { ProjectionCache } from './storage/cache.js'
import { findLogs, type LogFile, type Search } from './inventory.js'
import { readRegistry, type Registry } from './storage/registry.js'
import type { StorageFile } from './storage/storage-file.js'

/** A root as it was found, however damaged. */
export interface RootState {
  root: string
  logs: LogFile[]
  registry: StorageFile<Registry>
  cache: ProjectionCache
}

export async function readRootState(root: string, job: Job, search?: Search): Promise<RootState> {
  return {
    root,
    logs: await findLogs(root, job, search),
    registry: readRegistry(root),
    cache: new ProjectionCache(root),
  }
}
