// Opens a root for a backup, reading nothing that has not changed since the last snapshot.
import type { KnownHeader } from '../../dsh/inventory.js'
import type { Root } from '../../dsh/root.js'
import { filesAt, isCredential, nameInSession } from '../../dsh/side-files.js'
import { msg } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import { readCaches } from '../../sources/describe.js'
import { NO_RECORDS, type Records } from '../../sources/repository/format/records.js'
import type { Snapshot } from '../../sources/repository/format/snapshot.js'
import { readRootToCopy, reportStorages } from '../../sources/root/open-root.js'
import { filesWithoutLog } from '../../sources/root/plain-files.js'
import { sourceOfRoot } from '../../sources/root/root-source.js'
import {
  type EarlierSetup,
  listingOf,
  type SetupListing,
  type SetupOptions,
  type WithSetup,
  withSetup,
} from '../../sources/setup/with-setup.js'
import { isSetupFile, SYNC_LEDGER } from '../../sources/source.js'
import { flatten, keyBy } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { fingerprintOf } from '../../system/read.js'

export interface RootSince extends WithSetup {
  hasRegistryFault: boolean
  /** Of the aggregate cache. */
  cacheFingerprint: string
  /** Of each session's own cache file, by id. */
  cacheFingerprints: Map<string, string>
}

export async function openRootSince(
  path: string,
  previous: Snapshot | undefined,
  options: SetupOptions,
  job: Job,
): Promise<RootSince> {
  const earlier = options.rehash ? undefined : previous
  const root = await readRootToCopy(path, job, earlier && knownHeaders(earlier.records))
  const source = sourceOfRoot(root, { listsEveryWorkspace: true })
  const cacheFingerprint = root.cache.aggregateFingerprint
  const { sessions: known } = earlier?.head.cacheFingerprint === cacheFingerprint ? earlier.records : NO_RECORDS

  const cacheFingerprints = new Map<string, string>()
  const sessions: Session[] = []
  for (const session of source.sessions) {
    const fingerprint = `${root.cache.fingerprintOf(session.id)}/${session.logs.length}`
    cacheFingerprints.set(session.id, fingerprint)
    const before = known.get(session.id)
    const isUnchanged = before?.cacheFingerprint === fingerprint && before.cache.length > 0
    sessions.push(isUnchanged ? session.with({ readCache: () => before.cache }) : session)
    if (job.isBreathDue) await job.advance()
  }
  await readCaches(sessions, job)
  reportStorages(root, job)
  noteFilesWithoutLog(root, job)
  const hasRegistryFault = root.registry.fault !== undefined
  const files = [...source.files, ...filesAt(path, SYNC_LEDGER).map((file) => ({ file, path: file.path }))]
  const whole = await withSetup({ ...source, sessions, files }, path, options, job, previous && setupIn(previous))
  return { ...whole, hasRegistryFault, cacheFingerprint, cacheFingerprints }
}

function noteFilesWithoutLog(root: Root, job: Job): void {
  const paths = filesWithoutLog(root).filter((path) => !isCredential(nameInSession(path) ?? ''))
  const [path] = paths
  if (path !== undefined) job.notes.push(msg('sources.without-log', { count: paths.length, path }))
}

function setupIn({ head, records }: Snapshot): EarlierSetup {
  return { excluded: head.excluded ?? [], has: (path) => (records.files.get(path)?.size ?? 0) > 0 }
}

function knownHeaders({ sessions }: Records): KnownHeader {
  const entries = flatten(sessions.values(), ({ logs }) => logs)
  const byPath = keyBy(entries, ({ file }) => file)
  return (path, stats) => {
    const log = byPath.get(path)
    return log?.fingerprint === fingerprintOf(stats) ? log : undefined
  }
}

export interface BackedUpSetup extends SetupListing {
  /** The snapshot before had no set-up. */
  isFirst: boolean
}

export function backedUpSetup({ source, leftOut }: WithSetup, previous: Snapshot | undefined): BackedUpSetup {
  const earlier = [...(previous?.records.files.values() ?? [])]
  return { ...listingOf(source, leftOut), isFirst: !earlier.some(isSetupFile) }
}
