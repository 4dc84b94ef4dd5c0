import { msg, type Text } from '../messages/message.js'
import { render } from '../messages/render.js'
import type { Checksum } from '../system/checksum.js'

export const MAGIC_BYTES = Buffer.from('28b52ffd', 'hex')
const FRAME_MAGIC = MAGIC_BYTES.readUInt32LE()
export const MAX_BLOCK_BYTES = 128 * 1024
export const CHECKSUM_FLAG = 0b100

/** Where a frame has its descriptor, the byte of flags after the magic number. */
export const DESCRIPTOR_OFFSET = 4
/** The longest field that is read: the frame header after its descriptor. */
const MAX_FIELD_BYTES = 13

export interface Fault {
  /** Where the frame at fault starts. */
  offset: number
  /** In English. */
  cause: string
  /** The same as a message. */
  reason: Text
}

export function frameFault(offset: number, reason: Text): Fault {
  return { offset, cause: render(reason), reason }
}

export interface Scan {
  state: 'whole' | 'torn' | 'corrupt'
  size: number
  /** Complete frames. */
  frames: number
  /** Where the last complete frame ends. */
  wholeBytes: number
  fault?: Fault
}

export interface ScanListener {
  /** A block ends at this offset. */
  onBlock?(end: number): void
  /** A frame, with its checksum if it has one, ends at this offset. */
  onFrame?(end: number): void
}

const enum Field {
  /** The magic number and the frame header descriptor. */
  Start,
  /** The rest of the frame header. */
  Sizes,
  BlockHeader,
  Block,
  Checksum,
}

/** Walks zstd frame and block headers (RFC 8878) without decoding. Input may be cut into chunks anywhere. */
export class FrameScanner {
  /** How much history the current frame needs to decode. */
  windowBytes = 0
  /** Complete blocks so far. */
  blocks = 0
  readonly #listener: ScanListener
  readonly #checksum: Checksum | undefined
  #size = 0
  #frames = 0
  #wholeBytes = 0
  #fault: Fault | undefined
  #field = Field.Start
  #fieldBytes = 5
  #descriptor = 0
  #lastBlock = false
  /** Bytes of the current field that earlier chunks held; a block's are not kept. */
  #seen = 0
  readonly #partial = Buffer.allocUnsafe(MAX_FIELD_BYTES)

  /** `checksum` is fed every byte, those after a fault included. */
  constructor(listener: ScanListener = {}, checksum?: Checksum) {
    this.#listener = listener
    this.#checksum = checksum
  }

  push(chunk: Buffer): void {
    this.#checksum?.update(chunk)
    this.#walk(chunk, Infinity)
  }

  /** In place of `push`: walks no further than the first frame, and returns where it ends, or 0 if it does not. */
  firstFrameEnd(start: Buffer): number {
    this.#walk(start, 1)
    return this.#wholeBytes
  }

  #walk(chunk: Buffer, maxFrames: number): void {
    const base = this.#size
    this.#size += chunk.length
    let at = 0
    while (!this.#fault && this.#frames < maxFrames) {
      const end = at + this.#fieldBytes - this.#seen
      if (end > chunk.length) return this.#holdStartOfField(chunk.subarray(at))
      if (this.#seen > 0) this.#finishField(chunk.subarray(at, end), base + end)
      else this.#readField(chunk, at, base + end)
      at = end
    }
  }

  #holdStartOfField(bytes: Buffer): void {
    if (this.#field !== Field.Block) this.#partial.set(bytes, this.#seen)
    this.#seen += bytes.length
    if (this.#field === Field.Start && this.#seen === MAGIC_BYTES.length) this.#checkMagic(this.#partial.readUInt32LE())
  }

  #finishField(rest: Buffer, end: number): void {
    if (this.#field !== Field.Block) this.#partial.set(rest, this.#seen)
    this.#seen = 0
    this.#readField(this.#partial, 0, end)
  }

  /** The verdict if the input ends here. */
  get result(): Scan {
    const state = this.#size === this.#wholeBytes ? 'whole' : 'torn'
    const scan: Scan = { state, size: this.#size, frames: this.#frames, wholeBytes: this.#wholeBytes }
    return this.#fault ? { ...scan, state: 'corrupt', fault: this.#fault } : scan
  }

  #readField(bytes: Buffer, at: number, end: number): void {
    switch (this.#field) {
      case Field.Start:
        return this.#readStart(bytes.readUInt32LE(at), bytes.readUInt8(at + DESCRIPTOR_OFFSET))
      case Field.Sizes:
        return this.#readSizes(bytes, at)
      case Field.BlockHeader:
        return this.#readBlockHeader(bytes.readUIntLE(at, 3))
      case Field.Block:
        this.blocks++
        this.#listener.onBlock?.(end)
        if (!this.#lastBlock) return this.#expect(Field.BlockHeader, 3)
        return this.#expect(Field.Checksum, this.#descriptor & CHECKSUM_FLAG ? 4 : 0)
      case Field.Checksum:
        this.#frames++
        this.#wholeBytes = end
        this.#listener.onFrame?.(end)
        return this.#expect(Field.Start, 5)
    }
  }

  #checkMagic(magic: number): void {
    if (magic === 0) this.#fail(msg('frames.zeros'))
    else if (magic >>> 4 === 0x184d2a5) this.#fail(msg('frames.skippable'))
    else if (magic !== FRAME_MAGIC) this.#fail(msg('frames.no-magic'))
  }

  #readStart(magic: number, descriptor: number): void {
    if (magic !== FRAME_MAGIC) return this.#checkMagic(magic)
    if (descriptor & 0b11000) return this.#fail(msg('frames.reserved-bit'))
    this.#descriptor = descriptor
    const singleSegment = (descriptor >> 5) & 1
    const dictionaryBytes = (1 << (descriptor & 3)) >> 1
    const contentSizeBytes = descriptor >> 6 === 0 ? singleSegment : 1 << (descriptor >> 6)
    this.#expect(Field.Sizes, 1 - singleSegment + dictionaryBytes + contentSizeBytes)
  }

  #readSizes(bytes: Buffer, at: number): void {
    if (this.#descriptor & 0b100000) {
      // A single segment's window is its content size, the header's last field.
      const length = 1 << (this.#descriptor >> 6)
      this.windowBytes = bytes.readUIntLE(at + this.#fieldBytes - length, Math.min(length, 6))
    } else {
      const exponent = bytes.readUInt8(at) >> 3
      const eighths = bytes.readUInt8(at) & 7
      this.windowBytes = 1024 * 2 ** exponent * (1 + eighths / 8)
    }
    this.#expect(Field.BlockHeader, 3)
  }

  #readBlockHeader(header: number): void {
    const type = (header >> 1) & 3
    const size = header >> 3
    if (type === 3) return this.#fail(msg('frames.reserved-block'))
    if (size > MAX_BLOCK_BYTES) return this.#fail(msg('frames.large-block'))
    this.#lastBlock = (header & 1) === 1
    const isRun = type === 1
    this.#expect(Field.Block, isRun ? 1 : size)
  }

  #expect(field: Field, bytes: number): void {
    this.#field = field
    this.#fieldBytes = bytes
  }

  #fail(reason: Text): void {
    this.#fault = frameFault(this.#wholeBytes, reason)
  }
}

/** Where each complete frame of a buffer ends. */
export function frameEnds(bytes: Buffer): number[] {
  const ends: number[] = []
  new FrameScanner({ onFrame: (end) => ends.push(end) }).push(bytes)
  return ends
}

/** Where frames may start, for when they cannot be walked to. The same four bytes can occur inside a frame. */
export function* magicOffsets(bytes: Buffer): Generator<number> {
  for (let at = bytes.indexOf(MAGIC_BYTES); at >= 0; at = bytes.indexOf(MAGIC_BYTES, at + 1)) yield at
}
