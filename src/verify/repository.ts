import { type Origin, packName, type SnapshotRef } from '../backup/origin.js'
import { absentRanges, checkRanges, keyOf } from '../backup/ranges.js'
import { Repository } from '../backup/repository.js'
import { isSealed } from '../backup/seal.js'
import { SnapshotSource } from '../backup/snapshot-source.js'
import { type Range, rangesOf, type Snapshot } from '../backup/snapshot.js'
import { untilBadSector } from '../backup/stores/store.js'
import { logsOf, withoutFiles } from '../source/catalog.js'
import { attachmentUses } from '../source/describe.js'
import { reportStored } from '../source/problems.js'
import { attachmentFile } from '../source/source.js'
import { TRANSIENT } from '../system/chunks.js'
import { sum } from '../system/collections.js'
import type { Job } from '../system/job.js'
import { count } from '../system/words.js'
import type { Checked } from './checked.js'
import { checkStoredLogs } from './stored-logs.js'

interface Harm {
  snapshots: Set<string>
  sessions: Set<string>
}

/** Reads every pack and every snapshot. */
export async function verifyRepository(
  location: string,
  options: { origin?: string; deep?: boolean },
  job: Job,
): Promise<Checked> {
  const repository = await Repository.open(location, job)
  const origins = await repository.origins(options.origin)
  for (const origin of origins) await new OriginCheck(origin, options.deep ?? false, job).run()
  if (origins.every(({ snapshots }) => snapshots.length === 0))
    job.problems.push({
      code: 'no-snapshots',
      path: location,
      message: `${repository.store.location} holds no snapshot.`,
    })
  const files = sum(origins, ({ packs, snapshots }) => packs.size + snapshots.length)
  return {
    path: repository.store.location,
    kind: 'repository',
    files,
    size: sum(origins, ({ packs }) => sum(packs.values(), (size) => size)),
  }
}

class OriginCheck {
  readonly #origin: Origin
  readonly #deep: boolean
  readonly #job: Job
  /** Packs that fail their seal or lack a range. In any other, every range is as it was written. */
  readonly #harms = new Map<string, Harm>()
  readonly #isDamaged = new Map<string, boolean>()
  readonly #used = new Set<string>()
  readonly #decoded = new Set<string>()

  constructor(origin: Origin, deep: boolean, job: Job) {
    this.#origin = origin
    this.#deep = deep
    this.#job = job
  }

  async run(): Promise<void> {
    const origin = this.#origin
    const job = this.#job
    const { packs, snapshots } = origin
    job.begin(
      'Verifying',
      sum(packs.values(), (size) => size),
    )
    for (const [pack, size] of packs) {
      const chunks = untilBadSector(origin.store.read(origin.pathOf(packName(pack)), 0, size, TRANSIENT))
      if (!(await isSealed(job.track(chunks), size))) this.#harmOf(pack)
    }
    for (const ref of snapshots.toReversed()) {
      const { value, fault } = await origin.readSnapshot(ref)
      if (value) await this.#checkSnapshot(ref, value, ref === snapshots.at(-1))
      else job.problems.push(origin.damagedSnapshot(ref, fault))
      await job.advance()
    }
    for (const [pack, harm] of this.#harms) this.#report(pack, harm, packs.has(pack))
  }

  #harmOf(pack: string): Harm {
    if (!this.#harms.has(pack)) this.#harms.set(pack, { snapshots: new Set(), sessions: new Set() })
    return this.#harms.get(pack)!
  }

  async #checkSnapshot(ref: SnapshotRef, snapshot: Snapshot, isNewest: boolean): Promise<void> {
    const source = new SnapshotSource(this.#origin, ref.id, snapshot)
    const ranges = rangesOf(snapshot)
    const absent = absentRanges(this.#origin, ranges)
    for (const [pack] of ranges) this.#used.add(pack)
    for (const range of absent.size > 0 ? ranges : []) if (absent.has(keyOf(range))) this.#harmOf(range[0])
    if (this.#harms.size > 0) await this.#blame(ref, source, ranges)
    if (isNewest) reportStored(source, this.#job)
    if (this.#deep) await this.#decode(source)
  }

  async #blame({ id }: SnapshotRef, source: SnapshotSource, ranges: Range[]): Promise<void> {
    const unknown = ranges.filter((range) => this.#harms.has(range[0]) && !this.#isDamaged.has(keyOf(range)))
    const damaged = await checkRanges(this.#origin, unknown, 'Locating damage', this.#job)
    for (const range of unknown) this.#isDamaged.set(keyOf(range), damaged.has(keyOf(range)))

    const { sessions, strays } = source.catalog
    const owned = [
      ...sessions.flatMap(({ id: session, logs }) => logs.map(({ file }) => ({ session, file }))),
      ...attachmentUses(source).map(({ session, ref }) => ({ session, file: attachmentFile(ref.sha256) })),
      ...strays,
    ]
    for (const { session, file } of owned) {
      for (const [pack] of this.#damagedRanges(source, file)) {
        this.#harmOf(pack).snapshots.add(id)
        this.#harmOf(pack).sessions.add(session)
      }
    }
  }

  #damagedRanges(source: SnapshotSource, file: string): Range[] {
    return source.contents.get(file)?.ranges.filter((range) => this.#isDamaged.get(keyOf(range))) ?? []
  }

  /** Snapshots come newest first, so a log that is the start of one that was decoded needs no decoding of its own. */
  async #decode(source: SnapshotSource): Promise<void> {
    const lastKey = (file: string): string => keyOf(source.contents.get(file)!.ranges.at(-1)!)
    source.catalog = withoutFiles(
      { ...source.catalog, strays: [] },
      (file) => this.#decoded.has(lastKey(file)) || this.#damagedRanges(source, file).length > 0,
    )
    const logs = logsOf(source.catalog)
    for (const { file } of logs) for (const range of source.contents.get(file)!.ranges) this.#decoded.add(keyOf(range))
    try {
      if (source.isRemote) await source.prepare(this.#job)
      await checkStoredLogs(source, logsOf(source.catalog), true, this.#job)
    } finally {
      source.close()
    }
  }

  #report(pack: string, { snapshots, sessions }: Harm, exists: boolean): void {
    const path = this.#origin.pathOf(packName(pack))
    if (!this.#used.has(pack)) {
      this.#job.notes.push(
        `${path} is incomplete or damaged, and no snapshot uses it. An interrupted run leaves such a pack; prune removes it.`,
      )
      return
    }
    const effect =
      snapshots.size === 0
        ? 'No snapshot needs the damaged bytes.'
        : `It harms ${count(sessions.size, 'session')} (${[...sessions].join(', ')}) in ${count(snapshots.size, 'snapshot')} (${[...snapshots].join(', ')}). \`dsh-pack backup --rehash\` stores again what the source still has.`
    this.#job.problems.push({
      code: 'damaged-pack',
      path,
      message: `${path} is ${exists ? 'damaged' : 'missing'}. ${effect}`,
    })
  }
}
