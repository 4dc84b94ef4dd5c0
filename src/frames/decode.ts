import type { Chunks } from '../system/chunks.js'
import { Budget } from '../system/concurrency.js'
import { messageOf } from '../system/errors.js'
import { type Batch, Batcher, type FramePart, HUGE_FRAME_BLOCKS } from './batcher.js'
import { zstd } from './native.js'
import { type Fault, frameEnds } from './scanner.js'
import { StreamedFrame } from './streamed-frame.js'

/** The text of the frames at `offset`, or what is wrong with the frame there. */
export type Decoded = { offset: number; text: Buffer; batch?: Batch; fault?: undefined } | { fault: Fault }

/** One budget for the process, however many logs are being read. */
const BLOCKS_IN_FLIGHT = 2 * HUGE_FRAME_BLOCKS
const blocksInFlight = new Budget(BLOCKS_IN_FLIGHT)

function faultAt(offset: number, error: unknown): Decoded {
  return { fault: { offset, cause: `the frame does not decode (${messageOf(error).replace(/^zstd: /, '')})` } }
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

function startDecoding(batch: Batch): Promise<Buffer | undefined> {
  return blocksInFlight.spend(batch.blocks, () => zstd.decompress(batch.bytes)).catch(() => undefined)
}

/**
 * Decodes a stream of frames, in order and in bounded memory, several batches at a time on the thread pool. It goes
 * on after a frame that fails to decode, and ends with the complete blocks of a torn frame, which DSH reads too.
 * `batcher.scan` holds the scanner's verdict afterwards.
 */
export async function* decodeFrames(chunks: Chunks, batcher = new Batcher()): AsyncGenerator<Decoded> {
  const ahead: { batch: Batch; text: Promise<Buffer | undefined> }[] = []
  let blocksAhead = 0
  let streamed: { offset: number; frame?: StreamedFrame } | undefined

  async function* finishBatches(blocksToLeave: number): AsyncGenerator<Decoded> {
    while (blocksAhead > blocksToLeave) {
      const { batch, text: pending } = ahead.shift()!
      blocksAhead -= batch.blocks
      const text = await pending
      if (text) yield { offset: batch.offset, text, batch }
      else yield* decodeSingly(batch)
    }
  }

  function* decodePart(part: FramePart): Generator<Decoded> {
    if (streamed?.offset !== part.offset) streamed = { offset: part.offset, frame: new StreamedFrame() }
    try {
      if (streamed.frame) yield { offset: part.offset, text: streamed.frame.decode(part) }
    } catch (error) {
      streamed.frame = undefined
      yield faultAt(part.offset, error)
    }
  }

  for await (const chunk of chunks) {
    for (const piece of batcher.push(chunk)) {
      if (piece.kind === 'part') {
        yield* finishBatches(0)
        yield* decodePart(piece)
        continue
      }
      if (blocksAhead + piece.blocks > BLOCKS_IN_FLIGHT) yield* finishBatches(BLOCKS_IN_FLIGHT - piece.blocks)
      ahead.push({ batch: piece, text: startDecoding(piece) })
      blocksAhead += piece.blocks
    }
  }
  yield* finishBatches(0)
  // A torn frame that will not decode is still only torn: DSH cuts it off.
  for (const part of batcher.end()) for (const decoded of decodePart(part)) if (!decoded.fault) yield decoded
  const { fault } = batcher.scan
  if (fault) yield { fault }
}

/** The text of a stream of frames, up to its first fault. */
export async function* decodeText(chunks: Chunks): AsyncGenerator<Buffer> {
  for await (const decoded of decodeFrames(chunks)) {
    if (decoded.fault) return
    yield decoded.text
  }
}
