import { msg } from '../messages/message.js'
import { Repository } from '../sources/repository/format/repository.js'
import { SnapshotReader } from '../sources/repository/format/snapshot-reader.js'
import type { Summary } from '../sources/repository/format/snapshot.js'
import { mapConcurrently } from '../system/concurrency.js'
import { type JobOptions, type Report, runJob } from '../system/job.js'

export interface SnapshotsOptions extends JobOptions {
  repository: string
  /** The default is every origin. */
  origin?: string
}

/** A snapshot whose file is damaged has no summary. */
export interface SnapshotInfo extends Partial<Summary> {
  id: string
  origin: string
  /** Milliseconds since 1970. */
  time: number
}

export interface SnapshotsResult extends Report {
  repository: string
  /** By origin, oldest first. */
  snapshots: SnapshotInfo[]
}

export function listSnapshots(options: SnapshotsOptions): Promise<SnapshotsResult> {
  return runJob(options, async (job) => {
    const repository = await Repository.open(options.repository, job)
    const all = (await repository.origins(options.origin)).flatMap((origin) =>
      origin.snapshots.map((ref) => ({ origin, ref })),
    )
    const snapshots = await mapConcurrently(all, 4, async ({ origin, ref }) => {
      const { value, fault } = await new SnapshotReader(origin).summary(ref)
      if (fault) job.problems.push(origin.problemOf(fault, msg('repository.others-independent')))
      await job.advance()
      return { id: ref.id, origin: origin.name, time: ref.time, ...value }
    })
    return { repository: repository.store.location, snapshots }
  })
}
