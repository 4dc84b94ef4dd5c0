import { homedir } from 'node:os'
import nodePath from 'node:path'
import { attachmentPaths, type AttachmentRef, attachmentState } from '../../dsh/attachments.js'
import { inRoot } from '../../dsh/layout.js'
import type { Listing, Root } from '../../dsh/root.js'
import { credentialStatsOf } from '../../dsh/setup.js'
import { fileInRoot } from '../../dsh/side-files.js'
import { identifies } from '../../dsh/storage/cache-record.js'
import type { CacheEntry } from '../../dsh/storage/cache.js'
import { emptyRegistry, marksOf, workspacesOf } from '../../dsh/storage/registry.js'
import { groupFiles, idOfFile } from '../../session/group.js'
import { Session } from '../../session/session.js'
import { memoize } from '../../system/collections.js'
import { MAX_TIME } from '../../system/dates.js'
import { hostLabel } from '../../system/host.js'
import { isAbsoluteOn, realFolder } from '../../system/paths.js'
import { isSameFile, statOf } from '../../system/read.js'
import { narrow, type Source } from '../source.js'
import { holdFile } from './hold.js'
import { credentialCopyTestFor, filesBesideLogs } from './plain-files.js'

/** With every workspace, even one that has no session. */
export function sessionsIn(root: Listing): Pick<Source, 'workspaces' | 'sessions' | 'strays'> {
  const registry = root.registry.value ?? emptyRegistry(false)
  const marks = marksOf(registry)
  const grouped = groupFiles(root)
  const real = memoize(realFolder)

  const sessions = [...grouped.sessions].map(([id, logs]) => {
    const lastWrite = Math.max(0, ...logs.map(({ stats }) => stats.mtimeMs))
    const session: Session = new Session({
      logs,
      modifiedAt: Math.min(MAX_TIME, Math.round(lastWrite)),
      mark: marks.get(id),
      readCache: () => cacheEntriesOf(root.cache, session),
    })
    return session
  })
  const workspaces = [...workspacesOf(registry)].map(([id, { path, title, sessionIds, createdAt, updatedAt }]) => {
    const isMember = (session: string): boolean => {
      const cwd = grouped.sessions.get(session)?.at(-1)?.header.cwd
      return cwd !== undefined && (cwd === path || real(cwd) === path)
    }
    return { id, path, title, sessionIds: sessionIds.filter(isMember), createdAt, updatedAt }
  })
  const strays = grouped.strays.map(({ log, code, cause }) => ({
    file: log,
    path: log.path,
    session: idOfFile(log),
    code,
    cause,
  }))
  return { workspaces, sessions, strays }
}

/** The sessions of a root, read without writing to it. DSH may be running. */
export function sourceOfRoot(root: Root, { listsEveryWorkspace = false } = {}): Source {
  const real = memoize(realFolder)
  // In a root that is all another system's, such as one on a mounted disk, we cannot see which folders are gone.
  const isNative = root.logs.some(({ header }) => isAbsoluteOn(nodePath, header?.cwd ?? ''))

  const source: Source = {
    location: root.path,
    createdAt: Date.now(),
    machine: { host: hostLabel(), platform: process.platform, home: homedir() },
    compressed: root.compressed,
    ...sessionsIn(root),
    listsEveryWorkspace,
    files: filesBesideLogs(root),
    isFolderGone: (folder) => isNative && real(folder) === undefined,
    isCredentialFile: ({ stats }) => !!stats && credentialStatsOf(root.path).some((each) => isSameFile(each, stats)),
    isCredentialCopy: credentialCopyTestFor(root.path),
    hasAttachment: (ref) => attachmentPaths(ref).some((path) => statOf(inRoot(root.path, path))),
    attachment: (ref) => findAttachment(root.path, ref),
    hold: (file) => holdFile(root.path, file),
  }
  return narrow(source, source.sessions)
}

/** An entry with an old cwd is still this session's, and its rows hold no path. */
function cacheEntriesOf(cache: Listing['cache'], { id, header, logs }: Session): CacheEntry[] {
  return cache
    .entriesOf(id, ({ record }) => logs.length === 1 && identifies(record, header))
    .filter(({ record }) => record.identity.createdAt === header.createdAt)
}

async function findAttachment(root: string, ref: AttachmentRef): ReturnType<Source['attachment']> {
  let found: 'missing' | 'altered' = 'missing'
  for (const path of attachmentPaths(ref)) {
    const state = await attachmentState(root, path, ref.sha256)
    const stats = statOf(inRoot(root, path))
    if (state === 'whole' && stats) return fileInRoot(root, path, stats)
    if (state === 'altered') found = state
  }
  return found
}
