// Finds the snapshot that a command means.
import { unique } from '../system/collections.js'
import { parseTime } from '../system/dates.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { addLastWholeCopies } from './last-whole-copy.js'
import type { Origin, SnapshotRef } from './origin.js'
import { Repository } from './repository.js'
import { SnapshotSource } from './snapshot-source.js'

export interface SnapshotChoice {
  /** An id or its prefix, or a date, which means the last snapshot up to then. The default is the newest. */
  snapshot?: string
  /** Which machine's snapshots, where a repository holds several. */
  origin?: string
}

const EARLIER = 'Choose another with --snapshot; `dsh-pack snapshots` lists them.'

async function choose(
  repository: Repository,
  { snapshot, origin }: SnapshotChoice,
): Promise<{ origin: Origin; ref: SnapshotRef }> {
  const wanted = snapshot?.trim().toLowerCase() ?? 'latest'
  const all = (await repository.origins(origin)).flatMap((each) => each.snapshots.map((ref) => ({ origin: each, ref })))
  const until = wanted === 'latest' ? Infinity : parseTime(wanted)?.end
  // An id such as 12d45f00 may be cut to 12d, which is also an age.
  const byId = all.filter(({ ref }) => wanted.length >= (until === undefined ? 1 : 8) && ref.id.startsWith(wanted))
  if (byId.length > 1)
    throw new PackError(
      'ambiguous',
      `"${snapshot}" starts the ids of ${byId.length} snapshots.`,
      'Give more of the id.',
    )
  if (byId[0]) return byId[0]

  const { location } = repository.store
  const found = all.findLast(({ ref }) => until !== undefined && ref.time <= until)
  if (!found)
    throw new PackError(
      'no-match',
      `${location} has no snapshot${snapshot === undefined ? '' : ` for "${snapshot}"`}.`,
      '`dsh-pack snapshots` lists them. Dates go year first.',
    )
  if (unique(all.map((each) => each.origin)).length > 1)
    throw repository.askForOrigin(`${location} holds the snapshots of several machines.`)
  return found
}

/** With no snapshot named, each of `ids` that has been damaged, cut short or deleted is taken from its last whole copy. */
export async function openSnapshot(
  location: string,
  choice: SnapshotChoice,
  ids: string[],
  job: Job,
): Promise<SnapshotSource> {
  const { origin, ref } = await choose(await Repository.open(location, job), choice)
  const snapshot = await origin.requireSnapshot(ref, EARLIER)
  const source = new SnapshotSource(origin, ref.id, snapshot)
  try {
    if (choice.snapshot === undefined) await addLastWholeCopies(source, origin, { id: ref.id, snapshot }, ids, job)
    return source
  } catch (error) {
    source.close()
    throw error
  }
}
