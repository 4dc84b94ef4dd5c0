import { Checksum } from '../system/checksum.js'
import { zstd } from './native.js'
import { CHECKSUM_FLAG } from './scanner.js'

/** One frame with a checksum, as DSH writes them. The binding writes no checksum, so it is added here. */
export async function makeFrame(text: Buffer): Promise<Buffer> {
  const frame = Buffer.concat([await zstd.compress(text), Buffer.alloc(4)])
  frame[4]! |= CHECKSUM_FLAG
  frame.writeUInt32LE(new Checksum().update(text).low32, frame.length - 4)
  return frame
}
