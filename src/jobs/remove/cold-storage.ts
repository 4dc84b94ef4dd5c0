// Where `remove --into` puts sessions before it frees their space.
import { extname } from 'node:path'
import { readRemovals } from '../../changes/removals.js'
import { inRoot, type RootOptions } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import { familiesOf } from '../../session/group.js'
import { isCredentialIn, othersLogsIn } from '../../sources/beside-logs.js'
import { isRemoteLocation, resolveLocation } from '../../sources/repository/stores/open-store.js'
import { type Source, withoutFiles } from '../../sources/source.js'
import { memoize } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import { Job } from '../../system/job.js'
import { futureRealFolder, isSamePath, segmentsBeneath } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'
import { backUp } from '../backup/backup.js'
import { openForBackup } from '../backup/destination.js'
import { writeArchive } from '../export/export.js'
import { outputTo } from '../export/output.js'
import { SideFileNames } from '../restore/side-files.js'
import { checkCopy } from './check-copy.js'
import type { PlannedRemoval } from './plan-removal.js'

/** A command with more would be too long to paste, so it restores the whole copy. */
const MAX_IDS_IN_COMMAND = 40

export interface ColdStorageOptions extends RootOptions {
  /** An archive to write, or a repository to back up to. The sessions then leave the history too. */
  into?: string
  /** Replace the archive if it exists, unless it holds sessions that were removed earlier. */
  overwrite?: boolean
}

interface Copy {
  snapshot?: string
  /** The arguments of the `restore` that brings the sessions back. */
  restoreWith: string[]
}

export interface ColdStorage {
  location: string
  /** Resolves only once the copy has been read back, and holds all that the removal takes. */
  store(chosen: Source, removal: PlannedRemoval): Promise<Copy>
}

type WriteCopy = (chosen: Source) => Promise<Copy>

/** Checks the place at once, and writes nothing. */
export async function coldStorageFor(
  root: string,
  { into, overwrite = false }: ColdStorageOptions,
  job: Job,
): Promise<ColdStorage | undefined> {
  if (into?.trim() === '' || into === '-') throw new PackError('usage', msg('remove.bad-into'))
  const isArchive = into !== undefined && namesArchive(into)
  if (overwrite && !isArchive) throw new PackError('usage', msg('remove.overwrite-needs-file'))
  if (into === undefined) return undefined

  const location = resolveLocation(into)
  if (!isRemoteLocation(location) && segmentsBeneath(futureRealFolder(root), futureRealFolder(location)))
    throw new PackError('usage', msg('remove.into-root', { into: location, root }))
  const write = isArchive ? archiveAt(location, root, overwrite, job) : await repositoryAt(location, root, job)
  const store: ColdStorage['store'] = async (chosen, removal) => {
    const copy = await write(chosen)
    await checkCopy(root, { source: location, snapshot: copy.snapshot }, removal, job)
    return copy
  }
  return { location, store }
}

/** Leaves out the files beside logs that a restore would not bring back. They stay in the root. */
export async function withoutUnrestorable(chosen: Source, root: string, job: Job): Promise<Source> {
  const othersLogs = await othersLogsIn(chosen, job)
  const staying = new Set<SourceFile>()
  for (const files of Map.groupBy(chosen.files, ({ session }) => session).values()) {
    const names = new SideFileNames()
    for (const plain of files) {
      const { file, path } = plain
      const isCredential = isCredentialIn(chosen, plain) || (await chosen.isCredentialCopy?.(file))
      let taken = isCredential ? msg('sources.credential') : names.take(path)
      if (othersLogs.has(file)) taken = msg('sources.others-log')
      if (typeof taken === 'string') continue
      job.notes.push(msg('remove.file-stays', { path: inRoot(root, path), reason: taken }))
      staying.add(file)
    }
  }
  return withoutFiles(chosen, (file) => staying.has(file))
}

/** What does not exist yet is an archive if its name has an extension. */
function namesArchive(typed: string): boolean {
  if (isRemoteLocation(typed) || /[\\/]$/.test(typed)) return false
  const found = statOf(resolveLocation(typed))
  return found ? !found.isDirectory() : extname(typed) !== ''
}

function archiveAt(path: string, root: string, overwrite: boolean, job: Job): WriteCopy {
  if (statOf(path)) refuseEarlierStorage(path, root)
  const output = outputTo(path, root, { overwrite, signal: job.signal })
  if (!output.isFile) throw new PackError('usage', msg('remove.bad-into'))
  return async (chosen) => {
    // An interrupted removal may have been finished since.
    if (statOf(path)) refuseEarlierStorage(path, root)
    await writeArchive(chosen, output, undefined, job)
    // A restore takes a blank session only by its id.
    const hasBlank = chosen.sessions.some(({ turns }) => turns === 0)
    return { restoreWith: hasBlank ? [path, ...idsToRestore(chosen)] : [path] }
  }
}

function refuseEarlierStorage(path: string, root: string): void {
  const real = futureRealFolder(path)
  const isThisFile = memoize((keptIn: string) => isSamePath(futureRealFolder(keptIn), real))
  const held = [...readRemovals(root).values()].filter(({ keptIn }) => keptIn !== undefined && isThisFile(keptIn))
  if (held.length > 0) throw new PackError('output-exists', msg('remove.holds-removed', { path, count: held.length }))
}

/** The copy is a backup like any other, so it shares its bytes with earlier ones and leaves the newest snapshot whole. */
async function repositoryAt(repository: string, root: string, job: Job): Promise<WriteCopy> {
  await openForBackup(root, { repository, dryRun: true }, new Job({ signal: job.signal }))
  return async (chosen) => {
    const { snapshot } = await backUp({ root, repository }, job, { isColdStorage: true })
    if (snapshot === null) throw new Error('The backup made no snapshot.')
    job.notes.push(msg('remove.whole-backup', { snapshot }))
    return { snapshot, restoreWith: [repository, '--snapshot', snapshot, ...idsToRestore(chosen)] }
  }
}

function idsToRestore({ sessions }: Source): string[] {
  const ids = familiesOf(sessions).map(({ head }) => head.id)
  return ids.length <= MAX_IDS_IN_COMMAND ? ids : []
}
