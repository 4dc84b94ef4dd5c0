// The zstd of node:zlib, held to the same contract as the addon's.
import zlib from 'node:zlib'
import { msg } from '../messages/message.js'
import { CHUNK_BYTES } from '../system/buffers.js'
import { join } from '../system/chunks.js'
import { Budget } from '../system/concurrency.js'
import { PackError } from '../system/errors.js'
import { FrameScanner } from './scanner.js'

/** Two frames, each of one raw byte. */
const TWO_FRAMES = Buffer.from('28b52ffd200109000000'.repeat(2), 'hex')
/** Node 26 does. Node 24, which DSH brings, stops after the first. */
const readsEveryFrame = zlib.zstdDecompressSync(TWO_FRAMES).length === 2

/** As many as the thread pool has threads. Each holds a window of 2 MiB. */
const decodersAtWork = new Budget(4)
/** Decoders are used again, since one that is dropped keeps its text alive until a full collection. */
const idleDecoders: zlib.ZstdDecompress[] = []

/** With no content size, so that a frame's header is as long as the addon makes it. */
export function compress(text: Buffer): Promise<Buffer> {
  const params = { [zlib.constants.ZSTD_c_contentSizeFlag]: 0 }
  return Promise.try(() => zlib.zstdCompressSync(text, { params }))
}

export async function decompress(frames: Buffer): Promise<Buffer> {
  const ends = endsOfWholeFrames(frames)
  if (!readsEveryFrame) return decompressEach(frames, ends)
  await decodersAtWork.take(1)
  try {
    return await decompressOnPool(frames)
  } finally {
    decodersAtWork.giveBack(1)
  }
}

/** Node would pass over bytes after the last frame, and wait for the rest of a frame that is cut short. */
function endsOfWholeFrames(frames: Buffer): number[] {
  const ends: number[] = []
  const scanner = new FrameScanner({ onFrame: (end) => ends.push(end) })
  scanner.push(frames)
  const { state, fault } = scanner.result
  if (state !== 'whole') throw new PackError('bad-archive', fault?.reason ?? msg('frames.incomplete'))
  return ends
}

/** On this thread: most frames are so small that a trip to the pool would cost more than the work. */
function decompressEach(frames: Buffer, ends: number[]): Buffer {
  return join(ends.map((end, index) => zlib.zstdDecompressSync(frames.subarray(ends[index - 1], end))))
}

/** A decoder that fails destroys itself, and is not used again. */
async function decompressOnPool(frames: Buffer): Promise<Buffer> {
  const decoder = idleDecoders.pop() ?? zlib.createZstdDecompress({ chunkSize: CHUNK_BYTES })
  const texts: Buffer[] = []
  await new Promise<void>((resolve, reject) => {
    decoder.on('data', (text: Buffer) => texts.push(text))
    decoder.on('error', reject)
    decoder.write(frames, (error) => (error ? reject(error) : resolve()))
  })
  // This emits any text that the stream still holds.
  while (decoder.readableLength > 0) decoder.read()
  decoder.removeAllListeners('data').removeAllListeners('error')
  idleDecoders.push(decoder)
  return join(texts)
}
