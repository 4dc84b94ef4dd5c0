// Where the commands that read conversations get them: the root, or any source.
import { resolveRoot, type RootOptions } from '../dsh/layout.js'
import { noteOtherHomes } from '../dsh/runtime/known-homes.js'
import { msg } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import type { DecryptionOptions } from './archive/age.js'
import type { History } from './repository/history.js'
import type { SnapshotChoice } from './repository/open-snapshot.js'
import { openRoot } from './root/open-root.js'
import { select, type Selection } from './select.js'
import type { Source } from './source.js'

export interface ReadOptions extends RootOptions, DecryptionOptions, SnapshotChoice {
  /** Any source that `restore` takes, to read in place of the root. */
  from?: string | AsyncIterable<Buffer>
}

/** The chosen sessions of the root, or of the one snapshot, archive or folder that `from` names. */
export async function withChosen<Result>(
  options: ReadOptions,
  selection: Selection,
  job: Job,
  use: (source: Source) => Promise<Result>,
): Promise<Result> {
  const { from, snapshot, origin } = options
  if (from !== undefined) {
    const { withSource } = await import('./open-source.js')
    return withSource({ ...options, source: from, selection }, job, use)
  }
  if (snapshot !== undefined || origin !== undefined) throw new PackError('usage', msg('export.needs-repository'))
  if (options.identities?.length) throw new PackError('usage', msg('export.identity-needs-from'))
  noteOtherHomes(options, job)
  return use(await openRoot(resolveRoot(options.root), selection, job))
}

/** The chosen sessions of all snapshots. Undefined unless `from` is a repository, and no snapshot is named. */
export async function withHistory<Result>(
  { from, snapshot, origin }: ReadOptions,
  selection: Selection,
  job: Job,
  use: (source: Source, history: History) => Promise<Result> | Result,
): Promise<Result | undefined> {
  if (typeof from !== 'string' || snapshot !== undefined) return undefined
  const [{ isRepository, resolveExisting }, { openHistory }] = await Promise.all([
    import('./open-source.js'),
    import('./repository/history.js'),
  ])
  const location = resolveExisting(from)
  if (!isRepository(location)) return undefined
  const history = await openHistory(location, origin, job)
  try {
    return await use(await select(history.source, selection, job), history)
  } finally {
    history.close()
  }
}
