import { homedir } from 'node:os'
import nodePath from 'node:path'
import { identifies } from '../../dsh/storage/cache-record.js'
import type { CacheEntry, ProjectionCache } from '../../dsh/storage/cache.js'
import { emptyRegistry, marksOf, workspacesOf } from '../../dsh/storage/registry.js'
import type { RootState } from '../../dsh/root-state.js'
import { isCompressedRoot } from '../../dsh/rules.js'
import { idOfFile, sortLogs } from '../../dsh/sessions.js'
import { memoize } from '../../system/collections.js'
import { MAX_TIME } from '../../system/dates.js'
import { hostLabel } from '../../system/host.js'
import { isAbsoluteOn, realFolder } from '../../system/paths.js'
import { fingerprintOf } from '../../system/read.js'
import { type Catalog, headerOf, type SessionEntry } from '../catalog.js'

export interface CatalogUse {
  withFingerprints: boolean
  /** It does not travel, so nobody needs to know which folders are gone. */
  toList: boolean
}

/** Everything but the cache entries, which cost a file each. */
export function catalogOfRoot(
  { root, logs, registry: file }: RootState,
  { withFingerprints, toList }: CatalogUse,
): Catalog {
  const registry = file.value ?? emptyRegistry(false)
  const marks = marksOf(registry)
  const real = memoize(realFolder)
  const sorted = sortLogs(root, logs)

  // In a root that is all another system's, such as one on a mounted disk, we cannot see which folders are gone.
  const isNative = logs.some(({ header }) => isAbsoluteOn(nodePath, header?.cwd ?? ''))

  const sessions = [...sorted.sessions].map(([id, generations]): SessionEntry => {
    const { cwd } = generations.at(-1)!.header
    return {
      id,
      logs: generations.map(({ path, stats, header, headerBytes }) => ({
        file: path,
        size: stats.size,
        fingerprint: withFingerprints ? fingerprintOf(stats) : undefined,
        header,
        headerBytes,
      })),
      modifiedAt: Math.min(MAX_TIME, Math.round(Math.max(0, ...generations.map(({ stats }) => stats.mtimeMs)))),
      mark: marks.get(id),
      folderGone: (!toList && isNative && cwd !== undefined && !real(cwd)) || undefined,
      cache: [],
    }
  })

  const workspaces = [...workspacesOf(registry)].map(([id, { path, title, sessionIds, createdAt, updatedAt }]) => {
    const isMember = (session: string): boolean => {
      const cwd = sorted.sessions.get(session)?.at(-1)!.header.cwd
      return cwd !== undefined && (cwd === path || real(cwd) === path)
    }
    return { id, path, title, sessionIds: sessionIds.filter(isMember), createdAt, updatedAt }
  })

  const strays = sorted.strays.map(({ code, cause, log }) => {
    const { path, stats } = log
    return {
      file: path,
      size: stats.size,
      fingerprint: withFingerprints ? fingerprintOf(stats) : undefined,
      path,
      session: idOfFile(log),
      code,
      cause,
    }
  })
  const origin = { host: hostLabel(), platform: process.platform, home: homedir() }
  return { createdAt: Date.now(), origin, compressed: isCompressedRoot(root, logs), workspaces, sessions, strays }
}

/** An entry with an old cwd is still this session's, and its rows hold no path. */
export function cacheEntriesOf(cache: ProjectionCache, session: SessionEntry): CacheEntry[] {
  const header = headerOf(session)
  return cache
    .entriesOf(session.id, ({ record }) => session.logs.length === 1 && identifies(record, header))
    .filter(({ record }) => record.identity.createdAt === header.createdAt)
}
