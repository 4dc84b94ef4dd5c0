import { join } from '../system/chunks.js'
import { FrameScanner, type Scan } from './scanner.js'
import { BLOCKS_PER_CALL } from './shared-calls.js'

/** A block decodes to at most 128 KiB, so a count of blocks bounds memory. A frame of more is decoded block by block. */
export const HUGE_FRAME_BLOCKS = 256

/** Whole frames, to decode in one call. */
export interface Batch {
  kind: 'batch'
  offset: number
  bytes: Buffer
  blocks: number
}

/** At most one block of a frame that is huge or torn, or the end of that frame. */
export interface FramePart {
  kind: 'part'
  /** Where the frame starts. */
  offset: number
  bytes: Buffer
  windowBytes: number
  endsFrame: boolean
}

/** Cuts a stream of frames into pieces that each decode within bounded memory. */
export class Batcher {
  readonly #scanner = new FrameScanner({ onBlock: (end) => this.#onBlock(end), onFrame: (end) => this.#onFrame(end) })
  #pieces: (Batch | FramePart)[] = []
  /** Input that no piece has taken yet, from offset `#taken`. */
  #held: Buffer[] = []
  #taken = 0
  #batchBlocks = 0
  #frameStart = 0
  /** Of the current frame's blocks that no piece has taken. */
  #blockEnds: number[] = []
  #frameIsHuge = false

  get scan(): Scan {
    return this.#scanner.result
  }

  push(chunk: Buffer): (Batch | FramePart)[] {
    if (!this.scan.fault) this.#held.push(chunk)
    this.#scanner.push(chunk)
    this.#cutBatch()
    return this.#pieces.splice(0)
  }

  /** What no piece has taken of a torn last frame. Ask for it before `end`. */
  get tornBytes(): Buffer {
    return join(this.scan.state === 'torn' ? this.#held : [])
  }

  /** The complete blocks of a torn last frame. */
  end(): FramePart[] {
    if (this.scan.state === 'torn') this.#cutBlocks()
    return this.#pieces.splice(0) as FramePart[]
  }

  #onBlock(end: number): void {
    this.#blockEnds.push(end)
    this.#frameIsHuge ||= this.#blockEnds.length > HUGE_FRAME_BLOCKS
    if (!this.#frameIsHuge) return
    this.#cutBatch()
    this.#cutBlocks()
  }

  #onFrame(end: number): void {
    if (this.#frameIsHuge) this.#cutPart(end, true)
    else if (this.#batchBlocks + this.#blockEnds.length > BLOCKS_PER_CALL) this.#cutBatch()
    this.#batchBlocks += this.#blockEnds.length
    this.#blockEnds = []
    this.#frameIsHuge = false
    this.#frameStart = end
  }

  #cutBatch(): void {
    if (this.#batchBlocks === 0) return
    const offset = this.#taken
    this.#pieces.push({ kind: 'batch', offset, bytes: this.#take(this.#frameStart), blocks: this.#batchBlocks })
    this.#batchBlocks = 0
  }

  #cutBlocks(): void {
    for (const end of this.#blockEnds.splice(0)) this.#cutPart(end, false)
  }

  #cutPart(end: number, endsFrame: boolean): void {
    const { windowBytes } = this.#scanner
    this.#pieces.push({ kind: 'part', offset: this.#frameStart, bytes: this.#take(end), windowBytes, endsFrame })
  }

  #take(end: number): Buffer {
    const parts: Buffer[] = []
    while (this.#taken < end && this.#held[0]) {
      const first = this.#held[0]
      const part = first.subarray(0, end - this.#taken)
      if (part.length === first.length) this.#held.shift()
      else this.#held[0] = first.subarray(part.length)
      parts.push(part)
      this.#taken += part.length
    }
    return join(parts)
  }
}
