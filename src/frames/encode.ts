import { Checksum, loadChecksums } from '../system/checksum.js'
import { zstd } from './native.js'
import { CHECKSUM_FLAG, DESCRIPTOR_OFFSET, MAGIC_BYTES } from './scanner.js'

/** The descriptor of a frame with no content size, and DSH's own window of 2 MiB. */
const FRAME_HEADER = Buffer.from([0, 0x58])

async function withChecksum(parts: Buffer[], text: Buffer): Promise<Buffer> {
  await loadChecksums()
  const frame = Buffer.concat([...parts, Buffer.alloc(4)])
  frame.writeUInt8(frame.readUInt8(DESCRIPTOR_OFFSET) | CHECKSUM_FLAG, DESCRIPTOR_OFFSET)
  frame.writeUInt32LE(new Checksum().update(text).low32, frame.length - 4)
  return frame
}

/** One frame with a checksum, as DSH writes them. The binding writes no checksum, so it is added here. */
export async function makeFrame(text: Buffer): Promise<Buffer> {
  return withChecksum([await zstd.compress(text)], text)
}

/** The same as one raw block, for a header under 128 KiB that is too short to be worth a call to the compressor. */
export function makeRawFrame(text: Buffer): Promise<Buffer> {
  const lastRawBlock = Buffer.alloc(3)
  lastRawBlock.writeUIntLE((text.length << 3) | 1, 0, 3)
  return withChecksum([MAGIC_BYTES, FRAME_HEADER, lastRawBlock, text], text)
}
