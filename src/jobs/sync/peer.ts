// Another machine, as its newest snapshot shows it.
import { msg } from '../../messages/message.js'
import type { FileFault } from '../../sources/repository/format/fault.js'
import type { SnapshotRef } from '../../sources/repository/format/names.js'
import type { Origin } from '../../sources/repository/format/origin.js'
import { Packs } from '../../sources/repository/format/packs.js'
import type { Range } from '../../sources/repository/format/range.js'
import { SnapshotReader } from '../../sources/repository/format/snapshot-reader.js'
import type { Snapshot } from '../../sources/repository/format/snapshot.js'
import { SnapshotFiles } from '../../sources/repository/snapshot-files.js'
import { type Source, SYNC_LEDGER } from '../../sources/source.js'
import { collect } from '../../system/chunks.js'
import type { Job, Problem } from '../../system/job.js'
import { emptyLedger, type Ledger, parseLedger } from './ledger.js'

export interface PeerPlace {
  origin: Origin
  /** The default is its newest snapshot. */
  upTo?: SnapshotRef
}

export class Peer {
  readonly origin: Origin
  readonly snapshot: Snapshot
  readonly files: SnapshotFiles
  readonly source: Source
  /** Empty for a machine that only backs up. */
  ledger: Ledger = emptyLedger()

  private constructor(origin: Origin, snapshot: Snapshot) {
    this.origin = origin
    this.snapshot = snapshot
    this.files = new SnapshotFiles(new Packs(origin), snapshot)
    this.source = this.files.source()
  }

  /** An older snapshot stands in for one that is not all there yet. Nothing in it can undo what a newer one brought. */
  static async open({ origin, upTo }: PeerPlace, job: Job): Promise<Peer | undefined> {
    const reader = new SnapshotReader(origin, { readsEveryCopy: false })
    const { snapshots } = origin
    const refs = upTo ? snapshots.slice(0, snapshots.findIndex(({ id }) => id === upTo.id) + 1) : snapshots
    for (const [age, ref] of refs.toReversed().entries()) {
      const { value: snapshot, fault } = await reader.open(ref)
      if (snapshot) return new Peer(origin, snapshot)
      if (age === 0) job.problems.push(notArrived(origin, fault))
    }
    return undefined
  }

  rangesOf(file: string): Range[] {
    return this.snapshot.records.contents.get(file)?.ranges ?? []
  }

  async readLedger(job: Job): Promise<void> {
    const ranges = this.rangesOf(SYNC_LEDGER)
    if (ranges.length === 0) return
    const [fault] = (await this.files.check(ranges, job)).values()
    const ledger = fault ? undefined : parseLedger(await collect(this.files.read(ranges)))
    if (ledger) this.ledger = ledger
    else if (fault) job.problems.push(notArrived(this.origin, fault))
    else job.problems.push({ code: 'unknown-format', message: msg('sync.bad-ledger', { machine: this.origin.name }) })
  }
}

export function notArrived(origin: Origin, fault: FileFault): Problem {
  const message = msg('sync.not-arrived', { machine: origin.name, reason: origin.explain(fault) })
  return { code: 'not-arrived', path: origin.pathOf(fault.name), message }
}

/** A machine with no snapshot that opens is left out. */
export async function withPeers<Result>(
  places: PeerPlace[],
  job: Job,
  use: (peers: Peer[]) => Promise<Result>,
): Promise<Result> {
  const peers: Peer[] = []
  try {
    for (const place of places) {
      const peer = await Peer.open(place, job)
      if (peer) peers.push(peer)
      await peer?.readLedger(job)
    }
    return await use(peers)
  } finally {
    for (const { files } of peers) files.close()
  }
}
