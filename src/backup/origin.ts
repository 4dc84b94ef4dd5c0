// One machine's folder in a repository.
import { collect } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import type { Problem, Report } from '../system/job.js'
import type { Parsed } from '../system/json.js'
import { withLock } from '../system/lock.js'
import type { Extent } from './extents.js'
import {
  decodeExtents,
  decodeSnapshot,
  decodeSummary,
  encodeSnapshot,
  MAX_SUMMARY_BYTES,
  type Snapshot,
  type Summary,
} from './snapshot.js'
import { putFile, type Store, type StoredFile, untilBadSector } from './stores/store.js'

export interface SnapshotRef {
  id: string
  /** The order in which snapshots were made, which a wrong clock does not disturb. */
  number: number
  time: number
  /** A snapshot is written again, under the next revision, when its bytes are repacked. */
  revision: number
}

const SNAPSHOT_NAME = /^snapshots\/(\d+)-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-([0-9a-f]{8})\.(\d+)\.snapshot$/
const PACK_NAME = /^packs\/([\w-]+)\.pack$/
const PENDING = '.pending'

function snapshotName({ id, number, time, revision }: SnapshotRef): string {
  const stamp = new Date(time).toISOString().replace(/[-:]|\.\d+/g, '')
  return `snapshots/${String(number).padStart(6, '0')}-${stamp}-${id}.${revision}.snapshot`
}

function parseSnapshotName(name: string): SnapshotRef | undefined {
  const [, number, year, month, day, hour, minute, second, id, revision] = SNAPSHOT_NAME.exec(name) ?? []
  const time = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`)
  return id && !Number.isNaN(time) ? { id, number: Number(number), time, revision: Number(revision) } : undefined
}

export function packName(pack: string): string {
  return `packs/${pack}.pack`
}

export function randomId(): string {
  return crypto.randomUUID().slice(0, 8)
}

export class Origin {
  readonly store: Store
  readonly name: string
  /** The size of each file, as last listed or written. */
  #files = new Map<string, number>()

  constructor(store: Store, name: string) {
    this.store = store
    this.name = name
  }

  /** Oldest first, each in its latest revision. One that is still marked pending does not count. */
  get snapshots(): SnapshotRef[] {
    const finished = [...this.#files.keys()].filter((name) => !this.#files.has(name + PENDING))
    const refs = finished
      .flatMap((name) => parseSnapshotName(name) ?? [])
      .sort((a, b) => a.number - b.number || a.revision - b.revision)
    return [...new Map(refs.map((ref) => [ref.id, ref])).values()]
  }

  /** The size of each pack. */
  get packs(): Map<string, number> {
    return new Map(
      [...this.#files].flatMap(([name, size]) =>
        PACK_NAME.test(name) ? [[PACK_NAME.exec(name)![1]!, size] as const] : [],
      ),
    )
  }

  pathOf(name: string): string {
    return `${this.name}/${name}`
  }

  describe(ref: SnapshotRef): string {
    return `${this.store.location}/${this.pathOf(snapshotName(ref))}`
  }

  async refresh(): Promise<StoredFile[]> {
    const files = await this.store.list(this.name)
    this.#files = new Map(files.map(({ name, size }) => [name, size]))
    return files
  }

  /** Runs with the folder locked and freshly listed. */
  locked<Result>(work: () => Promise<Result>): Promise<Result> {
    const folder = {
      location: `${this.store.location}/${this.name}`,
      list: async () => (await this.refresh()).map(({ name }) => name),
      add: (name: string) => putFile(this.store, this.pathOf(name)),
      remove: (name: string) => this.remove([name]),
    }
    return withLock(folder, work)
  }

  noteWritten(name: string, size: number): void {
    this.#files.set(name, size)
  }

  noteRemoved(name: string): void {
    this.#files.delete(name)
  }

  async remove(names: string[]): Promise<void> {
    await this.store.remove(names.map((name) => this.pathOf(name)))
    for (const name of names) this.noteRemoved(name)
  }

  async readSummary(ref: SnapshotRef): Promise<Parsed<Summary>> {
    return decodeSummary(await this.#read(snapshotName(ref), MAX_SUMMARY_BYTES))
  }

  async readSnapshot(ref: SnapshotRef): Promise<Parsed<Snapshot>> {
    return decodeSnapshot(await this.#read(snapshotName(ref)))
  }

  async readExtents(ref: SnapshotRef): Promise<Parsed<Extent[]>> {
    return decodeExtents(await this.#read(snapshotName(ref)))
  }

  async requireSnapshot(ref: SnapshotRef, hint: string): Promise<Snapshot> {
    const { value, fault } = await this.readSnapshot(ref)
    if (value) return value
    throw new PackError('bad-repository', `${this.describe(ref)} is damaged: ${fault}.`, hint)
  }

  /** Each damaged one that is newer is a problem. */
  async lastReadable({ problems }: Report): Promise<{ id: string; snapshot: Snapshot } | undefined> {
    for (const ref of this.snapshots.reverse()) {
      const { value, fault } = await this.readSnapshot(ref)
      if (value) return { id: ref.id, snapshot: value }
      problems.push(this.damagedSnapshot(ref, fault))
    }
    return undefined
  }

  damagedSnapshot(ref: SnapshotRef, fault: string): Problem {
    return {
      code: 'damaged-snapshot',
      path: this.pathOf(snapshotName(ref)),
      message: `${this.describe(ref)} is damaged: ${fault}. No other snapshot depends on it.`,
    }
  }

  nextRef(time: number): SnapshotRef {
    return { id: randomId(), number: (this.snapshots.at(-1)?.number ?? 0) + 1, time, revision: 0 }
  }

  /** The snapshot counts once it has been read back and its pending mark is gone. */
  async writeSnapshot(ref: SnapshotRef, snapshot: Snapshot): Promise<void> {
    const name = snapshotName(ref)
    const bytes = await encodeSnapshot(snapshot)
    await putFile(this.store, this.pathOf(name + PENDING))
    await putFile(this.store, this.pathOf(name), [bytes])
    if (!bytes.equals(await this.#read(name, bytes.length + 1))) throw this.notReadBack(name)
    await this.remove([name + PENDING])
    this.noteWritten(name, bytes.length)
  }

  notReadBack(name: string): PackError {
    const message = `${this.store.location}/${this.pathOf(name)} did not read back as it was written.`
    return new PackError('bad-repository', message, 'Earlier snapshots are untouched. Check that disk or server.')
  }

  /** Deletes every snapshot file but these, and what interrupted runs left of others. */
  async keepOnly(refs: SnapshotRef[]): Promise<void> {
    const kept = new Set(refs.map(snapshotName))
    const names = [...this.#files.keys()]
    const unwanted = names.filter((name) => parseSnapshotName(name) && !kept.has(name))
    const isSuperseded = (name: string): boolean =>
      unwanted.some(
        (other) =>
          parseSnapshotName(other)!.id === parseSnapshotName(name)!.id &&
          parseSnapshotName(other)!.revision > parseSnapshotName(name)!.revision,
      )
    // In this order, no crash can make an older revision or an unfinished snapshot count again.
    await this.remove(unwanted.filter(isSuperseded))
    await this.remove(unwanted.filter((name) => this.#files.has(name)))
    await this.remove(names.filter((name) => name.endsWith(`.snapshot${PENDING}`)))
  }

  #read(name: string, length = this.#files.get(name)!): Promise<Buffer> {
    return collect(untilBadSector(this.store.read(this.pathOf(name), 0, length)))
  }
}
