import { msg } from '../messages/message.js'
import { loadChecksums } from '../system/checksum.js'
import type { Chunks } from '../system/chunks.js'
import { Budget } from '../system/concurrency.js'
import { messageOf } from '../system/errors.js'
import { noteAllocation } from '../system/garbage.js'
import { type Batch, Batcher, type FramePart, HUGE_FRAME_BLOCKS } from './batcher.js'
import { hidesWholeFrame } from './hidden-frames.js'
import { zstd } from './native.js'
import { type Fault, frameEnds, frameFault, FrameScanner, type Scan } from './scanner.js'
import { decodeWholeFrames } from './shared-calls.js'
import { StreamedFrame } from './streamed-frame.js'

/** The text of the frames at `offset`, or what is wrong with the frame there. */
export type Decoded = { offset: number; text: Buffer; batch?: Batch; fault?: undefined } | { fault: Fault }

/** One budget for the process, however many logs are being read. */
const BLOCKS_IN_FLIGHT = 1.5 * HUGE_FRAME_BLOCKS
const blocksInFlight = new Budget(BLOCKS_IN_FLIGHT)

/** Real blocks decode to a few kilobytes. Until the last batch's did, a batch is charged this many times its blocks. */
const DENSE_SURCHARGE = 4
const DENSE_BLOCK_BYTES = 16 * 1024
let surcharge = DENSE_SURCHARGE

function costOf(blocks: number): number {
  return Math.min(BLOCKS_IN_FLIGHT, blocks * surcharge)
}

async function decodeWithinBudget(frames: Buffer, blocks: number, cost: number): Promise<Buffer | undefined> {
  await blocksInFlight.take(cost)
  const text = await decodeWholeFrames(frames, blocks)
  surcharge = text && text.length <= blocks * DENSE_BLOCK_BYTES ? 1 : DENSE_SURCHARGE
  blocksInFlight.giveBack(cost)
  noteAllocation(text?.length ?? 0)
  return text
}

/** Most logs are short and sound, and need no stream. Undefined for any other input, which `decodeFrames` takes. */
export async function decodeAtOnce(frames: Buffer): Promise<{ text: Buffer; scan: Scan } | undefined> {
  const scanner = new FrameScanner()
  scanner.push(frames)
  const { blocks, result: scan } = scanner
  if (scan.state !== 'whole' || blocks === 0 || blocks * surcharge > HUGE_FRAME_BLOCKS) return undefined
  const text = await decodeWithinBudget(frames, blocks, costOf(blocks))
  return text && { text, scan }
}

function faultAt(offset: number, error: unknown): Decoded {
  return { fault: frameFault(offset, msg('frames.undecodable', { reason: messageOf(error) })) }
}

/** Decodes each frame of a batch by itself, which is slow, to learn which is at fault. */
export async function* decodeSingly({ offset, bytes }: Batch): AsyncGenerator<Decoded> {
  let start = 0
  for (const end of frameEnds(bytes)) {
    const frameOffset = offset + start
    yield await zstd.decompress(bytes.subarray(start, end)).then(
      (text) => ({ offset: frameOffset, text }),
      (error) => faultAt(frameOffset, error),
    )
    start = end
  }
}

/** The batches of one stream that have been started, and whose text has not been taken yet. */
class BatchesAhead {
  /** Text waits here after the decoder is done with it, so all streams share a limit on this too. */
  static #costOfAll = 0
  readonly #queue: { batch: Batch; cost: number; text: Promise<Buffer | undefined> }[] = []

  get isEmpty(): boolean {
    return this.#queue.length === 0
  }

  /** One batch always fits, so that no stream waits for another's reader. */
  hasRoomFor({ blocks }: Batch): boolean {
    return this.isEmpty || BatchesAhead.#costOfAll + costOf(blocks) <= BLOCKS_IN_FLIGHT
  }

  start(batch: Batch): void {
    const cost = costOf(batch.blocks)
    this.#queue.push({ batch, cost, text: decodeWithinBudget(batch.bytes, batch.blocks, cost) })
    BatchesAhead.#costOfAll += cost
  }

  async finishOldest(): Promise<Decoded[] | AsyncIterable<Decoded>> {
    const oldest = this.#queue.shift()
    if (!oldest) return []
    const { batch, cost, text: pending } = oldest
    BatchesAhead.#costOfAll -= cost
    const text = await pending
    return text ? [{ offset: batch.offset, text, batch }] : decodeSingly(batch)
  }

  abandon(): void {
    for (const { cost } of this.#queue.splice(0)) BatchesAhead.#costOfAll -= cost
  }
}

/** Passes over the rest of a frame once it has failed. */
class PartDecoder {
  #offset = -1
  #frame: StreamedFrame | undefined

  decode(part: FramePart): Decoded[] {
    const { offset } = part
    if (offset !== this.#offset) this.#frame = new StreamedFrame()
    this.#offset = offset
    try {
      return this.#frame ? [{ offset, text: this.#frame.decode(part) }] : []
    } catch (error) {
      this.#frame = undefined
      return [faultAt(offset, error)]
    }
  }
}

/**
 * Decodes a stream of frames, in order and in bounded memory, several batches at a time on the thread pool. It goes
 * on after a frame that fails to decode, and ends with the complete blocks of a torn frame, which DSH reads too.
 * `batcher.scan` holds the scanner's verdict afterwards.
 */
export async function* decodeFrames(chunks: Chunks, batcher = new Batcher()): AsyncGenerator<Decoded> {
  const ahead = new BatchesAhead()
  const parts = new PartDecoder()
  await loadChecksums()
  try {
    for await (const chunk of chunks) {
      for (const piece of batcher.push(chunk)) {
        if (piece.kind === 'batch') {
          while (!ahead.hasRoomFor(piece)) yield* await ahead.finishOldest()
          ahead.start(piece)
        } else {
          while (!ahead.isEmpty) yield* await ahead.finishOldest()
          yield* parts.decode(piece)
        }
      }
    }
    while (!ahead.isEmpty) yield* await ahead.finishOldest()
  } finally {
    ahead.abandon()
  }
  const hidesFrames = await hidesWholeFrame(batcher.tornBytes)
  // A torn frame that will not decode is still only torn: DSH cuts it off.
  for (const part of batcher.end()) yield* parts.decode(part).filter(({ fault }) => !fault)
  const { fault, wholeBytes } = batcher.scan
  if (fault) yield { fault }
  if (hidesFrames) yield { fault: frameFault(wholeBytes, msg('frames.hides-frames')) }
}

/** The text of a stream of frames, up to its first fault. */
export async function* decodeText(chunks: Chunks): AsyncGenerator<Buffer> {
  for await (const decoded of decodeFrames(chunks)) {
    if (decoded.fault) return
    yield decoded.text
  }
}
