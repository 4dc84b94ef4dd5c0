import { Checksum } from '../../../system/checksum.js'
import type { Chunks } from '../../../system/chunks.js'
import { awaitedLater } from '../../../system/concurrency.js'
import type { NewFile } from '../stores/store.js'
import { longRandomId, packName } from './names.js'
import type { Origin } from './origin.js'
import type { Range } from './range.js'
import { sealOf } from './seal.js'

/** A range never spans packs, so a pack can be larger by one range. */
export const PACK_BYTES = 32 * 1024 * 1024

interface OpenPack {
  id: string
  file: NewFile
  size: number
  checksum: Checksum
}

interface OpenRange {
  pack: OpenPack
  offset: number
  checksum: Checksum
}

/** Appends ranges to new packs. A full pack is flushed or uploaded while the next is written. */
export class PackWriter {
  /** Every range that has been written. */
  readonly ranges: Range[] = []
  readonly #origin: Origin
  readonly #prefix = longRandomId()
  readonly #packs: OpenPack[] = []
  #pack: OpenPack | undefined
  #range: OpenRange | undefined
  #finishing: Promise<void> | undefined

  constructor(origin: Origin) {
    this.#origin = origin
  }

  async write(chunk: Buffer): Promise<void> {
    if (chunk.length === 0) return
    this.#range ??= await this.#startRange()
    const { pack, checksum } = this.#range
    checksum.update(chunk)
    pack.checksum.update(chunk)
    pack.file.write(chunk)
    pack.size += chunk.length
  }

  /** Ends the range of what was written since the last cut: one range, or none if that is nothing. */
  cut(): Range[] {
    if (!this.#range) return []
    const { pack, offset, checksum } = this.#range
    const range: Range = [pack.id, offset, pack.size - offset, checksum.hex]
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

  /** Gives back the space of a run that failed before its snapshot. What has been uploaded stays until a prune. */
  async abandon(): Promise<void> {
    await this.#finishing?.catch(() => {})
    for (const { file } of this.#packs) await file.discard().catch(() => {})
  }

  async #startRange(): Promise<OpenRange> {
    const pack = this.#pack && this.#pack.size < PACK_BYTES ? this.#pack : await this.#nextPack()
    return { pack, offset: pack.size, checksum: new Checksum() }
  }

  async #nextPack(): Promise<OpenPack> {
    await this.#sealPack()
    const id = `${this.#prefix}-${this.#packs.length + 1}`
    this.#pack = { id, file: await this.#origin.create(packName(id)), size: 0, checksum: new Checksum() }
    this.#packs.push(this.#pack)
    return this.#pack
  }

  async #sealPack(): Promise<void> {
    if (!this.#pack) return
    const { file, checksum } = this.#pack
    this.#pack = undefined
    file.write(sealOf(checksum))
    await this.#finishing
    this.#finishing = awaitedLater(file.finish())
  }
}
