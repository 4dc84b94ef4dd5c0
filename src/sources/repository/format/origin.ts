// One root's folder in a repository.
import { msg, sentences, type Text } from '../../../messages/message.js'
import { type Chunks, collect, type Reading } from '../../../system/chunks.js'
import { keyBy } from '../../../system/collections.js'
import { PackError } from '../../../system/errors.js'
import type { Problem } from '../../../system/job.js'
import { withLock } from '../../../system/lock.js'
import { type NewFile, PENDING, putFile, type Store } from '../stores/store.js'
import { damagedFile, faultOfError, type FileFault, type Read } from './fault.js'
import { MetadataCache } from './metadata-cache.js'
import { isPackName, parseSnapshotName, randomId, snapshotName, type SnapshotRef } from './names.js'
import { isSealed } from './seal.js'

/** `cache` says what a file held when it was written. Only `store` shows that it still does. */
export type Trust = 'store' | 'cache'

export class Origin {
  readonly store: Store
  readonly name: string
  #files = new Map<string, number>()
  /** Snapshot files whose writer was stopped half way. */
  #unfinished = new Set<string>()
  #cache: MetadataCache | undefined

  constructor(store: Store, name: string) {
    this.store = store
    this.name = name
  }

  /** The size of each file, as last listed or written. */
  get files(): ReadonlyMap<string, number> {
    return this.#files
  }

  /** Oldest first, each in its latest revision. Two runs that overlapped may have made two with one number. */
  get snapshots(): SnapshotRef[] {
    const refs = [...this.#files.keys()]
      .filter((name) => !this.#unfinished.has(name))
      .flatMap((name) => parseSnapshotName(name) ?? [])
      .sort((a, b) => a.number - b.number || a.time - b.time || a.id.localeCompare(b.id) || a.revision - b.revision)
    return [...keyBy(refs, ({ number, id }) => `${number}-${id}`).values()]
  }

  get location(): string {
    return `${this.store.location}/${this.name}`
  }

  pathOf(name: string): string {
    return `${this.name}/${name}`
  }

  /** From now on, a remote's metadata is also kept on this machine. */
  useCache(): void {
    if (this.store.isRemote) this.#cache = new MetadataCache(this.location)
  }

  async refresh(): Promise<void> {
    const files = await this.store.list(this.name)
    this.#files = new Map(files.map(({ name, size }) => [name, size]))
    this.#cache?.keepOnly(this.#files.keys())
    this.#unfinished = new Set()
    for (const name of this.#files.keys()) {
      if (!this.#mayBeUnfinished(name)) continue
      // A sync tool can bring a mark or an old revision back, so it is the seal that decides.
      const { fault } = await this.readSealed(name)
      if (fault?.kind === 'damaged') this.#unfinished.add(name)
    }
  }

  /** Format 1 marked a snapshot with an empty file while it wrote it. A revision goes once the next one is whole. */
  #mayBeUnfinished(name: string): boolean {
    const ref = parseSnapshotName(name)
    if (!ref) return false
    const isMarked = this.#files.get(name + PENDING) === 0
    return isMarked || (ref.revision > 0 && this.has({ ...ref, revision: ref.revision - 1 }))
  }

  /** Runs with the folder locked and freshly listed. The lock spares work; no snapshot's safety rests on it. */
  locked<Result>(work: () => Promise<Result>): Promise<Result> {
    const folder = {
      location: this.location,
      list: async () => {
        await this.refresh()
        return [...this.#files.keys()]
      },
      add: (name: string) => this.store.touch(this.pathOf(name)),
      remove: (name: string) => this.remove([name]),
    }
    return withLock(folder, work)
  }

  nextRef(time: number): SnapshotRef {
    // A name holds whole seconds.
    const second = Math.floor(time / 1000) * 1000
    return { id: randomId(), number: (this.snapshots.at(-1)?.number ?? 0) + 1, time: second, revision: 0 }
  }

  has(ref: SnapshotRef): boolean {
    return this.#files.has(snapshotName(ref))
  }

  stream(name: string, offset: number, length: number, reading?: Reading): Chunks {
    return this.store.read(this.pathOf(name), offset, length, reading)
  }

  async read(name: string, offset: number, length: number): Promise<Read<Buffer>> {
    const size = this.#files.get(name)
    if (size === undefined) return { fault: { kind: 'missing', name } }
    try {
      return { value: await collect(this.stream(name, offset, Math.min(length, size - offset))) }
    } catch (error) {
      return { fault: faultOfError(name, error) }
    }
  }

  /** A file, or the part of one, that ends in a seal. */
  async readSealed(
    name: string,
    trust: Trust = 'store',
    { offset, length } = { offset: 0, length: this.#files.get(name) ?? 0 },
  ): Promise<Read<Buffer>> {
    const cached = trust === 'cache' ? this.#cache?.get(name) : undefined
    if (cached?.length === length) return { value: cached }
    const read = await this.read(name, offset, length)
    if (read.value && isSealed(read.value)) {
      this.#cache?.set(name, read.value)
      return read
    }
    this.#cache?.delete(name)
    return { fault: read.fault ?? damagedFile(name, msg('repository.wrong-checksum')) }
  }

  async create(name: string): Promise<NewFile> {
    const file = await this.store.create(this.pathOf(name))
    let size = 0
    return {
      write: (chunk) => {
        file.write(chunk)
        size += chunk.length
      },
      finish: async () => {
        await file.finish()
        this.#files.set(name, size)
      },
      discard: () => file.discard(),
    }
  }

  async put(name: string, bytes: Buffer): Promise<void> {
    await putFile(this.store, this.pathOf(name), [bytes])
    this.#files.set(name, bytes.length)
  }

  /** For a file that need not be read back, since its loss does no harm. */
  async putAndCache(name: string, bytes: Buffer): Promise<void> {
    await this.put(name, bytes)
    this.#cache?.set(name, bytes)
  }

  async remove(names: string[]): Promise<void> {
    await this.store.remove(names.map((name) => this.pathOf(name)))
    for (const name of names) {
      this.#files.delete(name)
      this.#cache?.delete(name)
    }
  }

  /** A clause that names the file and what is wrong with it. */
  explain({ kind, name, cause: reason = '' }: FileFault): Text {
    const path = `${this.location}/${name}`
    return kind === 'missing'
      ? msg('repository.file-missing', { path })
      : msg(`repository.file-${kind}`, { path, reason })
  }

  /** `effect` says what follows from the fault. */
  problemOf(fault: FileFault, effect: Text): Problem {
    const isUnreadable = fault.kind === 'unreadable'
    const code = `${isUnreadable ? 'unreadable' : 'damaged'}-${isPackName(fault.name) ? 'pack' : 'snapshot'}`
    const advice = isUnreadable ? msg('repository.check-access') : ''
    return {
      code,
      path: this.pathOf(fault.name),
      message: msg('repository.problem', { fault: this.explain(fault), effect: sentences(effect, advice) }),
    }
  }

  notReadBack(fault: FileFault): PackError {
    return new PackError('bad-repository', msg('repository.not-read-back', { reason: this.explain(fault) }))
  }
}
