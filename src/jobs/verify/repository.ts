import { msg } from '../../messages/message.js'
import { attachmentFile } from '../../sources/catalog/catalog.js'
import { attachmentUses } from '../../sources/describe.js'
import { reportStored } from '../../sources/problems.js'
import { damagedFile, faultOfError, type FileFault } from '../../sources/repository/format/fault.js'
import type { SnapshotRef } from '../../sources/repository/format/names.js'
import type { Origin } from '../../sources/repository/format/origin.js'
import {
  BAD_RANGE,
  distinctFaults,
  inPackOrder,
  Packs,
  type RangeFaults,
} from '../../sources/repository/format/packs.js'
import { keyOf, type Range } from '../../sources/repository/format/range.js'
import type { Content } from '../../sources/repository/format/records.js'
import { Repository } from '../../sources/repository/format/repository.js'
import { SealCheck } from '../../sources/repository/format/seal.js'
import { SnapshotReader } from '../../sources/repository/format/snapshot-reader.js'
import { type Snapshot, wasMadeInFormat1 } from '../../sources/repository/format/snapshot.js'
import { type Placed, SpanCheck } from '../../sources/repository/format/span-check.js'
import { SnapshotFiles } from '../../sources/repository/snapshot-files.js'
import { logsOf } from '../../sources/source.js'
import { TRANSIENT } from '../../system/chunks.js'
import { append, flatten, sum, unique } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { describeMissing } from '../backup/prune/doubts.js'
import { gapsAmong, Ledger, type Numbers } from '../backup/prune/ledger.js'
import type { Checked } from './checked.js'
import { checkStoredLogs } from './stored-logs.js'

/** Reads every pack and every snapshot. */
export async function verifyRepository(
  location: string,
  options: { origin?: string; deep?: boolean },
  job: Job,
): Promise<Checked> {
  const repository = await Repository.open(location, job)
  const origins = await repository.origins(options.origin)
  const checked: Checked = { path: repository.store.location, kind: 'repository', files: 0, size: 0 }
  for (const origin of origins) {
    const packs = new Packs(origin)
    await new OriginCheck(packs, job).run(options.deep ?? false)
    checked.files += packs.names.length + origin.snapshots.length
    checked.size += sum(packs.names, (name) => origin.files.get(name) ?? 0)
  }
  if (origins.every(({ snapshots }) => snapshots.length === 0))
    job.problems.push({
      code: 'no-snapshots',
      path: location,
      message: msg('verify.no-snapshot', { path: checked.path }),
    })
  return checked
}

class OriginCheck {
  readonly #origin: Origin
  readonly #packs: Packs
  readonly #reader: SnapshotReader
  readonly #job: Job
  /** By the name of a pack: the sessions that it harms, and in which snapshots. */
  readonly #harms = new Map<string, { snapshot: string; session: string }[]>()
  readonly #decoded = new Set<string>()

  constructor(packs: Packs, job: Job) {
    this.#origin = packs.origin
    this.#packs = packs
    this.#reader = new SnapshotReader(packs.origin, { readsEveryCopy: true })
    this.#job = job
  }

  async run(deep: boolean): Promise<void> {
    const { ranges, snapshots } = await this.#readSnapshots()
    const { packFaults, suspects } = await this.#readPacks(ranges)
    // A range that failed in one pack may have been moved to another.
    const lost = await this.#packs.check(suspects, 'Locating damage', this.#job)
    for (const ref of lost.size > 0 || deep ? snapshots : []) {
      const { value: snapshot } = await this.#reader.read(ref)
      if (snapshot) await this.#withFiles(snapshot, (files) => this.#examine(snapshot, files, lost, deep))
    }
    for (const fault of distinctFaults([...packFaults, ...lost.values()])) this.#report(fault)
  }

  /** Returns each range that some snapshot needs, and the snapshots that open, newest first. */
  async #readSnapshots(): Promise<{ ranges: Range[]; snapshots: SnapshotRef[] }> {
    const ranges = new Map<string, Range>()
    const seen = new WeakSet<Content>()
    const snapshots: SnapshotRef[] = []
    const failures: { fault: FileFault; ref: SnapshotRef }[] = []
    const layerFaults: FileFault[] = []
    let lastOfFormat1 = 0
    for (const ref of this.#origin.snapshots.toReversed()) {
      await this.#job.advance()
      const { value: snapshot, fault } = await this.#reader.open(ref)
      if (fault) {
        failures.push({ fault, ref })
        continue
      }
      if (snapshots.length === 0) await this.#withFiles(snapshot, (files) => reportStored(files.source(), this.#job))
      snapshots.push(ref)
      if (wasMadeInFormat1(snapshot)) lastOfFormat1 = Math.max(lastOfFormat1, ref.number)
      layerFaults.push(...snapshot.layers.flatMap((layer) => layer.fault ?? []))
      for (const content of snapshot.records.contents.values()) {
        if (seen.has(content)) continue
        seen.add(content)
        for (const range of content.ranges) ranges.set(keyOf(range), range)
      }
    }

    // A prune may have taken a snapshot away since the listing.
    if (failures.length > 0) await this.#origin.refresh()
    const standing = failures.filter(({ ref }) => this.#origin.has(ref))
    for (const fault of distinctFaults(standing.map((failure) => failure.fault))) {
      const ids = standing.filter((failure) => failure.fault.name === fault.name).map(({ ref }) => ref.id)
      const effect = msg('verify.snapshots-lost', { count: ids.length, ids })
      this.#job.problems.push(this.#origin.problemOf(fault, effect))
    }
    const advice = msg('verify.second-copy')
    for (const fault of distinctFaults(layerFaults)) this.#job.problems.push(this.#origin.problemOf(fault, advice))
    await this.#noteMissingSnapshots(lastOfFormat1)
    return { ranges: [...ranges.values()], snapshots }
  }

  /** Only a note, since the user may have deleted them, and nothing but a prune could ever clear a problem. */
  async #noteMissingSnapshots(lastOfFormat1: number): Promise<void> {
    const { snapshots } = this.#origin
    const { gone } = await Ledger.read(this.#origin)
    const listed = snapshots.map(({ number }): Numbers => [number, number])
    for (const gap of gapsAmong([...listed, ...gone, [0, lastOfFormat1]], snapshots.at(-1)?.number ?? 0))
      this.#job.notes.push(describeMissing(gap, this.#origin))
  }

  /** Holds each pack to its seal, and to the checksums of its ranges, since another pack's bytes would be sealed too. */
  async #readPacks(ranges: Range[]): Promise<{ packFaults: FileFault[]; suspects: Range[] }> {
    const { files } = this.#origin
    const packFaults = await this.#packs.loadTables()
    const absent = await this.#packs.absent(ranges)
    const suspects = absent.size > 0 ? ranges.filter((range) => absent.has(keyOf(range))) : []
    const places = flatten(ranges, (range) => this.#packs.placesOf(range))
    const placesByPack = Map.groupBy(places, ({ name }) => name)
    this.#job.begin(
      'Verifying',
      sum(this.#packs.names, (name) => files.get(name) ?? 0),
    )
    for (const name of this.#packs.names) {
      const inPack = inPackOrder(placesByPack.get(name) ?? [])
      const { fault, failed } = await this.#readPack(name, files.get(name) ?? 0, inPack)
      for (const { range } of failed) suspects.push(range)
      // A pack that has gone since the listing was pruned, and its ranges are looked for again.
      if (fault && fault.kind !== 'missing') packFaults.push(fault)
    }
    return { packFaults, suspects }
  }

  async #readPack(name: string, size: number, places: Placed[]): Promise<{ fault?: FileFault; failed: Placed[] }> {
    const [seal, span] = [new SealCheck(size), new SpanCheck(places, 0)]
    let fault: FileFault | undefined
    try {
      for await (const chunk of this.#job.track(this.#origin.stream(name, 0, size, TRANSIENT))) {
        seal.push(chunk)
        span.push(chunk)
      }
    } catch (error) {
      fault = faultOfError(name, error)
    }
    const failed = [...span.damaged, ...span.unread]
    if (failed.length > 0 || !seal.passes) fault ??= damagedFile(name, BAD_RANGE)
    return { fault, failed }
  }

  async #withFiles(snapshot: Snapshot, use: (files: SnapshotFiles) => Promise<void> | void): Promise<void> {
    const files = new SnapshotFiles(this.#packs, snapshot)
    try {
      await use(files)
    } finally {
      files.close()
    }
  }

  async #examine({ ref, records }: Snapshot, files: SnapshotFiles, lost: RangeFaults, deep: boolean): Promise<void> {
    const source = files.source()
    const rangesOf = (file: string): Range[] => records.contents.get(file)?.ranges ?? []
    const faultsOf = (file: string): FileFault[] => rangesOf(file).flatMap((range) => lost.get(keyOf(range)) ?? [])
    const owned = [
      ...logsOf(source).map(({ header, path }) => ({ session: header.id, file: path })),
      ...attachmentUses(source).map((use) => ({ session: use.session, file: attachmentFile(use.ref.sha256) })),
      ...[...source.strays, ...source.files].map(({ session, path, file }) => ({
        session: session ?? path,
        file: file.path,
      })),
    ]
    for (const { session, file } of lost.size > 0 ? owned : [])
      for (const { name } of faultsOf(file)) append(this.#harms, name, { snapshot: ref.id, session })
    if (!deep) return

    // Snapshots come newest first, so a log that is the start of one that was decoded needs no decoding of its own.
    const isDone = (file: string): boolean => rangesOf(file).every((range) => this.#decoded.has(keyOf(range)))
    const logs = logsOf(source).filter(({ path }) => !isDone(path) && faultsOf(path).length === 0)
    const ranges = flatten(logs, ({ path }) => rangesOf(path))
    for (const range of ranges) this.#decoded.add(keyOf(range))
    if (this.#origin.store.isRemote) await files.check(ranges, this.#job)
    await checkStoredLogs(logs, (cause) => files.damaged(cause), true, this.#job)
  }

  /** Damage that costs no snapshot anything is only noted, or a repository that has been put right would never pass. */
  #report(fault: FileFault): void {
    const harms = this.#harms.get(fault.name) ?? []
    if (harms.length === 0 && fault.kind !== 'unreadable') {
      this.#job.notes.push(msg('verify.harmless-damage', { fault: this.#origin.explain(fault) }))
      return
    }
    const sessions = unique(harms.map(({ session }) => session))
    const snapshots = unique(harms.map(({ snapshot }) => snapshot))
    const effect =
      harms.length === 0
        ? msg('verify.not-needed')
        : msg('verify.harm', { sessionCount: sessions.length, sessions, snapshotCount: snapshots.length, snapshots })
    this.#job.problems.push(this.#origin.problemOf(fault, effect))
  }
}
