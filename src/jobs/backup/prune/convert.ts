// A snapshot of format 1 lists every session in full, which each prune would have to read again for as long as it stays.
import { msg } from '../../../messages/message.js'
import { snapshotName, type SnapshotRef } from '../../../sources/repository/format/names.js'
import { changesBetween } from '../../../sources/repository/format/records.js'
import type { SnapshotReader } from '../../../sources/repository/format/snapshot-reader.js'
import { writeSnapshot } from '../../../sources/repository/format/snapshot-writer.js'
import type { Layer, Snapshot } from '../../../sources/repository/format/snapshot.js'
import { PackError } from '../../../system/errors.js'
import type { Job } from '../../../system/job.js'

/** Writes each snapshot again, as its next revision, on layers that they share. `refs` come oldest first. */
export async function convertSnapshots(refs: SnapshotRef[], reader: SnapshotReader, job: Job): Promise<void> {
  let layers: Layer[] = []
  for (const ref of refs) {
    await job.advance()
    const { value: original } = await reader.open(ref)
    if (original) layers = (await convert(original, layers, reader)).layers
  }
}

async function convert(original: Snapshot, layers: Layer[], reader: SnapshotReader): Promise<Snapshot> {
  const { origin } = reader
  const ref = { ...original.ref, revision: original.ref.revision + 1 }
  const head = { catalog: { ...original.head.catalog, workspaces: [], strays: [] } }
  await writeSnapshot(origin, { ...original, ref, head, layers })

  const { value: copy } = await reader.open(ref)
  const isFaithful = copy !== undefined && changesBetween(original.records, copy.records).length === 0
  await origin.remove([snapshotName(isFaithful ? original.ref : ref)])
  if (isFaithful) return copy
  throw new PackError('bad-repository', msg('prune.not-converted', { id: ref.id, location: origin.location }))
}
