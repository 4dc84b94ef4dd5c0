// Finds the snapshot that a command means.
import { msg } from '../../messages/message.js'
import { unique } from '../../system/collections.js'
import { formatTime, parseTime } from '../../system/dates.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import type { OpenSource } from '../source.js'
import type { SnapshotRef } from './format/names.js'
import type { Origin } from './format/origin.js'
import { Packs } from './format/packs.js'
import { Repository } from './format/repository.js'
import { SnapshotReader } from './format/snapshot-reader.js'
import type { Snapshot } from './format/snapshot.js'
import { noteEarlierCopies, withLastWholeCopies } from './last-whole-copy.js'
import { SnapshotFiles } from './snapshot-files.js'

export interface SnapshotChoice {
  /** An id or its prefix, or a date, which means the last snapshot up to then. The default is the newest. */
  snapshot?: string
  /** Which machine's snapshots, where a repository holds several. */
  origin?: string
}

interface Listed {
  origin: Origin
  ref: SnapshotRef
}

const EARLIER = msg('repository.choose-another')

async function choose(repository: Repository, { snapshot, origin }: SnapshotChoice, job: Job): Promise<Listed> {
  const wanted = snapshot?.trim().toLowerCase() ?? 'latest'
  const all = (await repository.origins(origin)).flatMap((each) => each.snapshots.map((ref) => ({ origin: each, ref })))
  const until = parseTime(wanted)?.end
  // An id such as 12d45f00 may be cut to 12d, which is also an age.
  const byId = all.filter(({ ref }) => wanted.length >= (until === undefined ? 1 : 8) && ref.id.startsWith(wanted))
  if (byId.length > 1)
    throw new PackError('ambiguous', msg('repository.several-ids', { count: byId.length, snapshot: wanted }))
  if (byId[0]) return byId[0]

  const { location } = repository.store
  const found = wanted === 'latest' ? all.at(-1) : nearestBefore(all, until ?? -Infinity)
  if (!found)
    throw new PackError(
      'no-match',
      snapshot === undefined
        ? msg('verify.no-snapshot', { path: location })
        : msg('repository.no-such-snapshot', { location, snapshot }),
    )
  if (unique(all.map((each) => each.origin)).length > 1)
    throw repository.askForOrigin(msg('repository.several-machines', { location }))
  if (until !== undefined)
    job.notes.push(
      msg('repository.chosen-by-date', { snapshot: wanted, id: found.ref.id, time: formatTime(found.ref.time) }),
    )
  return found
}

/** By time and not by order, so that one made under a clock that was years behind is not taken for every date. */
function nearestBefore(all: Listed[], until: number): Listed | undefined {
  const earlier = all.filter(({ ref }) => ref.time <= until)
  return earlier.sort((a, b) => a.ref.time - b.ref.time).at(-1)
}

/** A prune may take a snapshot away between its listing and its reading, and the choice is then made again. */
async function openChosen(
  repository: Repository,
  choice: SnapshotChoice,
  job: Job,
): Promise<{ reader: SnapshotReader; snapshot: Snapshot }> {
  for (;;) {
    const { origin, ref } = await choose(repository, choice, job)
    const reader = new SnapshotReader(origin)
    try {
      return { reader, snapshot: await reader.require(ref, EARLIER) }
    } catch (error) {
      await origin.refresh()
      if (origin.has(ref)) throw error
    }
  }
}

/** With no snapshot named, each of `ids` that has been damaged, cut short or deleted is taken from its last whole copy. */
export async function openSnapshot(
  location: string,
  choice: SnapshotChoice,
  ids: string[],
  job: Job,
): Promise<OpenSource> {
  const { reader, snapshot } = await openChosen(await Repository.open(location, job), choice, job)
  const files = new SnapshotFiles(new Packs(reader.origin), snapshot)
  try {
    let { records } = snapshot
    if (choice.snapshot === undefined && ids.length === 0) await noteEarlierCopies(snapshot, reader, job)
    else if (choice.snapshot === undefined) records = await withLastWholeCopies(files, reader, snapshot, ids, job)
    return { source: files.source(records), close: () => files.close() }
  } catch (error) {
    files.close()
    throw error
  }
}
