import { filesOf } from '../source/catalog.js'
import { RootSource } from '../source/root-source.js'
import { sum } from '../system/collections.js'
import type { Job } from '../system/job.js'
import type { Origin } from './origin.js'
import { pruneOrigin, type Pruning } from './prune.js'
import type { Retention } from './retention.js'
import type { Summary } from './snapshot.js'

/** What a backup would do, judged from the logs' sizes. A real run may keep more, since it finds harm at the source. */
export async function previewBackup(
  origin: Origin,
  root: string,
  policy: Retention | undefined,
  job: Job,
): Promise<Summary & { pruning: Pruning | null }> {
  await origin.refresh()
  const previous = (await origin.lastReadable(job))?.snapshot
  const { catalog } = await RootSource.open(root, job, { since: previous?.catalog })
  const stored = new Map((previous ? filesOf(previous.catalog) : []).map(({ file, size }) => [file, size]))
  const files = filesOf(catalog)
  const refs = [...origin.snapshots, { ...origin.nextRef(catalog.createdAt), id: '(new)' }]
  return {
    root,
    sessions: catalog.sessions.length,
    size: sum(files, ({ size }) => size),
    added: sum(files, ({ file, size }) => Math.max(0, size - (stored.get(file) ?? 0))),
    pruning: policy
      ? await pruneOrigin(origin, refs, previous ?? { contents: [], losses: [] }, { ...policy, dryRun: true }, job)
      : null,
  }
}
