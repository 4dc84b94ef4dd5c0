import { Checksum } from '../system/checksum.js'
import type { Chunks } from '../system/chunks.js'
import { awaitedLater } from '../system/concurrency.js'
import { type Origin, packName, randomId } from './origin.js'
import { SEAL_BYTES, sealOf } from './seal.js'
import type { Range } from './snapshot.js'
import type { NewFile } from './stores/store.js'

/** A range never spans packs, so a pack can be larger by one range. */
const PACK_BYTES = 32 * 1024 * 1024

interface OpenPack {
  id: string
  file: NewFile
  size: number
  checksum: Checksum
}

/** Appends ranges to new packs. A full pack is flushed or uploaded while the next is written. */
export class PackWriter {
  /** Every range that has been written. */
  readonly ranges: Range[] = []
  readonly #origin: Origin
  readonly #prefix = `${randomId()}${randomId()}`
  readonly #packs: OpenPack[] = []
  #pack: OpenPack | undefined
  #range: { offset: number; checksum: Checksum } | undefined
  #finishing: Promise<void> | undefined

  constructor(origin: Origin) {
    this.#origin = origin
  }

  async write(chunk: Buffer): Promise<void> {
    if (!this.#range && (!this.#pack || this.#pack.size >= PACK_BYTES)) await this.#nextPack()
    const pack = this.#pack!
    this.#range ??= { offset: pack.size, checksum: new Checksum() }
    this.#range.checksum.update(chunk)
    pack.checksum.update(chunk)
    pack.file.write(chunk)
    pack.size += chunk.length
  }

  /** Ends the range of what was written since the last cut: one range, or none if that is nothing. */
  cut(): Range[] {
    if (!this.#range) return []
    const { offset, checksum } = this.#range
    const range: Range = [this.#pack!.id, offset, this.#pack!.size - offset, checksum.hex]
    this.#range = undefined
    this.ranges.push(range)
    return [range]
  }

  async add(chunks: Chunks): Promise<Range[]> {
    for await (const chunk of chunks) await this.write(chunk)
    return this.cut()
  }

  async finish(): Promise<void> {
    await this.#sealPack()
    await this.#finishing
  }

  /** Gives back the space of a run that failed. What cannot be removed now, a prune removes. */
  async abandon(): Promise<void> {
    await this.#finishing?.catch(() => {})
    for (const { id, file } of this.#packs) {
      await file.discard().catch(() => {})
      // What has been uploaded stays.
      if (!this.#origin.store.isRemote) this.#origin.noteRemoved(packName(id))
    }
  }

  async #nextPack(): Promise<void> {
    await this.#sealPack()
    const id = `${this.#prefix}-${this.#packs.length + 1}`
    this.#pack = {
      id,
      file: await this.#origin.store.create(this.#origin.pathOf(packName(id))),
      size: 0,
      checksum: new Checksum(),
    }
    this.#packs.push(this.#pack)
  }

  async #sealPack(): Promise<void> {
    if (!this.#pack) return
    const { id, file, size, checksum } = this.#pack
    this.#pack = undefined
    file.write(sealOf(checksum))
    await this.#finishing
    this.#finishing = awaitedLater(file.finish().then(() => this.#origin.noteWritten(packName(id), size + SEAL_BYTES)))
  }
}
