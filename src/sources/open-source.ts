import { msg } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import type { Job, JobOptions } from '../system/job.js'
import { resolveTyped } from '../system/paths.js'
import { listFolder, statOf } from '../system/read.js'
import type { DecryptionOptions } from './archive/age.js'
import { othersLogsIn } from './beside-logs.js'
import { withoutBlank } from './blank.js'
import { openFile } from './open-file.js'
import { isRepositoryMarker } from './repository/format/repository.js'
import { openSnapshot, type SnapshotChoice } from './repository/open-snapshot.js'
import { isRemoteLocation } from './repository/stores/open-store.js'
import { isFiltered, requireSessions, select, type Selection } from './select.js'
import { type OpenSource, setupOf, type Source, SYNC_LEDGER, withoutFiles, withoutSetup } from './source.js'

export interface StoredOptions extends JobOptions, DecryptionOptions, SnapshotChoice {
  /**
   * A repository (a folder or `rclone:REMOTE:PATH`), another DSH folder, or the path or bytes of an archive, a ZIP, a
   * tar or a log.
   */
  source: string | AsyncIterable<Buffer>
  selection?: Selection
}

export function resolveExisting(typed: string): string {
  if (typed.trim() === '') throw new PackError('usage', msg('sources.blank-path'))
  if (isRemoteLocation(typed)) return typed
  const path = resolveTyped(typed)
  if (!statOf(path)) throw new PackError('not-a-source', msg('sources.no-such-path', { path }))
  return path
}

export function isRepository(location: string): boolean {
  return isRemoteLocation(location) || listFolder(location).some(({ name }) => isRepositoryMarker(name))
}

async function openFolder(path: string, job: Job): Promise<OpenSource> {
  const [{ folderTree }, { sourceOfTree }] = await Promise.all([
    import('./tree/folder-tree.js'),
    import('./tree/tree-source.js'),
  ])
  return { source: await sourceOfTree(await folderTree(path, job), job), close: () => {} }
}

async function openStored(options: StoredOptions, job: Job): Promise<OpenSource> {
  const input = typeof options.source === 'string' ? resolveExisting(options.source) : options.source
  if (typeof input === 'string' && isRepository(input))
    return openSnapshot(input, options, options.selection?.ids ?? [], job)
  if (options.snapshot !== undefined || options.origin !== undefined)
    throw new PackError('usage', msg('sources.not-a-repository'))
  if (typeof input === 'string' && statOf(input)?.isDirectory()) return openFolder(input, job)
  return openFile(input, options, job)
}

/** Opens a source, narrowed to the selection, for as long as `use` runs. It has its set-up only if `setup` is given. */
export async function withSource<Result>(
  options: StoredOptions & { setup?: boolean },
  job: Job,
  use: (source: Source) => Promise<Result> | Result,
): Promise<Result> {
  const opened = await openStored(options, job)
  try {
    const source = options.setup ? withoutLedger(opened.source) : withoutSetup(opened.source)
    return await use(await select(source, options.selection ?? {}, job))
  } finally {
    opened.close()
  }
}

/** It names other sessions and workspaces, and only `sync` has a use for it. */
function withoutLedger(source: Source): Source {
  return { ...source, files: source.files.filter(({ path }) => path !== SYNC_LEDGER) }
}

/** What an export or a restore takes of the chosen sessions. It fails if that is nothing. */
export async function toCarry(chosen: Source, selection: Selection, job: Job): Promise<Source> {
  if (isFiltered(selection) || setupOf(chosen).length === 0) requireSessions(chosen, selection)
  const sound = (await chosen.withoutRot?.(chosen, job)) ?? chosen
  return withoutBlank(isFiltered(selection) ? await withoutOthersLogs(sound, job) : sound, selection, job)
}

async function withoutOthersLogs(chosen: Source, job: Job): Promise<Source> {
  const others = await othersLogsIn(chosen, job)
  for (const { path } of chosen.files.filter(({ file }) => others.has(file)))
    job.notes.push(msg('sources.left-out', { path, reason: msg('sources.others-log') }))
  return withoutFiles(chosen, (file) => others.has(file))
}
