import { entriesOf } from '../../sources/catalog/catalog.js'
import type { Packs } from '../../sources/repository/format/packs.js'
import type { SnapshotReader } from '../../sources/repository/format/snapshot-reader.js'
import { catalogOf, type Summary } from '../../sources/repository/format/snapshot.js'
import type { SetupChoices } from '../../sources/setup/choices.js'
import { filesOf } from '../../sources/source.js'
import { sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { pruneOrigin, type Pruning } from './prune/prune-origin.js'
import type { Retention } from './prune/retention.js'
import { type BackedUpSetup, backedUpSetup, openRootSince } from './root-since.js'
import { lastReadable } from './take-snapshot.js'

/** What a backup would do, judged from the logs' sizes. A real run may keep more, since it finds harm at the source. */
export async function previewBackup(
  root: string,
  reader: SnapshotReader,
  packs: Packs,
  policy: Retention | undefined,
  choices: SetupChoices,
  job: Job,
): Promise<Summary & { pruning: Pruning | null; setup: BackedUpSetup }> {
  const { origin } = reader
  await origin.refresh()
  const previous = await lastReadable(reader, job)
  const opened = await openRootSince(root, previous, { ...choices, dryRun: true }, job)
  const { source } = opened
  const stored = new Map((previous ? entriesOf(catalogOf(previous)) : []).map(({ file, size }) => [file, size]))
  const files = filesOf(source)
  const newest = previous && { ...previous, ref: { ...origin.nextRef(source.createdAt), id: '(new)' } }
  return {
    root,
    sessions: source.sessions.length,
    size: sum(files, ({ size }) => size),
    added: sum(files, ({ path, size }) => Math.max(0, size - (stored.get(path) ?? 0))),
    setup: backedUpSetup(opened, previous),
    pruning: policy ? await pruneOrigin({ reader, packs, policy, newest, dryRun: true }, job) : null,
  }
}
