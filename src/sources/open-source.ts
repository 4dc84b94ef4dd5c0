import { msg } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import type { Job, JobOptions } from '../system/job.js'
import { resolveTyped } from '../system/paths.js'
import { statOf } from '../system/read.js'
import type { DecryptionOptions } from './archive/age.js'
import { openArchive } from './archive/open.js'
import { withoutBlank } from './blank.js'
import { openSnapshot, type SnapshotChoice } from './repository/open-snapshot.js'
import { isRemoteLocation } from './repository/stores/open-store.js'
import { requireSessions, select, type Selection } from './select.js'
import type { OpenSource, Source } from './source.js'

export interface StoredOptions extends JobOptions, DecryptionOptions, SnapshotChoice {
  /** The path of an archive, a repository (a folder or `rclone:REMOTE:PATH`), or the bytes of an archive. */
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

async function openStored(options: StoredOptions, job: Job): Promise<OpenSource> {
  const input = typeof options.source === 'string' ? resolveExisting(options.source) : options.source
  if (typeof input === 'string' && (isRemoteLocation(input) || statOf(input)?.isDirectory()))
    return openSnapshot(input, options, options.selection?.ids ?? [], job)
  if (options.snapshot !== undefined || options.origin !== undefined)
    throw new PackError('usage', msg('sources.not-a-repository'))
  return openArchive(input, options, job)
}

/** Opens an archive or a snapshot, narrowed to the selection, for as long as `use` runs. */
export async function withSource<Result>(
  options: StoredOptions,
  job: Job,
  use: (source: Source) => Promise<Result> | Result,
): Promise<Result> {
  const opened = await openStored(options, job)
  try {
    return await use(await select(opened.source, options.selection ?? {}, job))
  } finally {
    opened.close()
  }
}

/** What an export or a restore takes of the chosen sessions. It fails if that is nothing. */
export async function toCarry(chosen: Source, selection: Selection, job: Job): Promise<Source> {
  requireSessions(chosen, selection)
  const sound = (await chosen.withoutRot?.(chosen, job)) ?? chosen
  return withoutBlank(sound, selection, job)
}
