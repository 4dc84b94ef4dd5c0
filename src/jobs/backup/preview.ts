import { filesOf } from '../../sources/catalog.js'
import { sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import type { Packs } from '../../sources/repository/format/packs.js'
import type { SnapshotReader } from '../../sources/repository/format/snapshot-reader.js'
import { catalogOf, type Summary } from '../../sources/repository/format/snapshot.js'
import { pruneOrigin, type Pruning } from './prune/prune-origin.js'
import type { Retention } from './prune/retention.js'
import { lastReadable, openRootSince } from './take-snapshot.js'

/** What a backup would do, judged from the logs' sizes. A real run may keep more, since it finds harm at the source. */
export async function previewBackup(
  root: string,
  reader: SnapshotReader,
  packs: Packs,
  policy: Retention | undefined,
  job: Job,
): Promise<Summary & { pruning: Pruning | null }> {
  const { origin } = reader
  await origin.refresh()
  const previous = await lastReadable(reader, job)
  const { catalog } = await openRootSince(root, previous, job)
  const stored = new Map((previous ? filesOf(catalogOf(previous)) : []).map(({ file, size }) => [file, size]))
  const files = filesOf(catalog)
  const newest = previous && { ...previous, ref: { ...origin.nextRef(catalog.createdAt), id: '(new)' } }
  return {
    root,
    sessions: catalog.sessions.length,
    size: sum(files, ({ size }) => size),
    added: sum(files, ({ file, size }) => Math.max(0, size - (stored.get(file) ?? 0))),
    pruning: policy ? await pruneOrigin({ reader, packs, policy, newest, dryRun: true }, job) : null,
  }
}
