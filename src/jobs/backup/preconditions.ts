import { join } from 'node:path'
import { hasRemovals } from '../../changes/removals.js'
import { inRoot, parseLogName, refuseSqliteRoot, requireRoot, SESSIONS } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import { isRemoteLocation, resolveLocation } from '../../sources/repository/stores/open-store.js'
import { attempt, PackError } from '../../system/errors.js'
import { futureRealFolder, segmentsBeneath } from '../../system/paths.js'
import { listIfReadable, statOf } from '../../system/read.js'

function holdsLog(folder: string, depth: number): boolean {
  const entries = listIfReadable(folder)
  if (depth === 0) return entries.some(({ name }) => parseLogName(name))
  // A backup follows a link to a project's or a session's folder.
  const inner = entries.map(({ name }) => join(folder, name))
  return inner.some((path) => attempt(() => statOf(path))?.isDirectory() && holdsLog(path, depth - 1))
}

/** Refuses, before anything is written, a backup that would look fine every night and be worth nothing. */
export function checkBackupRoot(root: string, repository: string): void {
  requireRoot(root)
  refuseSqliteRoot(root)
  const [sessions, location] = [inRoot(root, SESSIONS), resolveLocation(repository)]
  if (!isRemoteLocation(location) && segmentsBeneath(futureRealFolder(sessions), futureRealFolder(location)))
    throw new PackError('not-a-source', msg('backup.inside-sessions', { location, sessions }))
  if (!holdsLog(sessions, 2) && !hasRemovals(root)) throw new PackError('no-root', msg('backup.no-sessions', { root }))
}
