import { Checksum } from '../system/checksum.js'
import { ChunkReader, type Chunks, collect } from '../system/chunks.js'

/** The magic number and length of a skippable frame, which zstd passes over. */
const SEAL_START = '5d2a4d1808000000'
export const SEAL_BYTES = 16

/** What every pack and snapshot ends with: the checksum of all that comes before. */
export function sealOf(checksum: Checksum): Buffer {
  return Buffer.from(SEAL_START + checksum.hex, 'hex')
}

export async function isSealed(chunks: Chunks, size: number): Promise<boolean> {
  const input = new ChunkReader(chunks)
  const checksum = new Checksum()
  for await (const chunk of input.take(size - SEAL_BYTES)) checksum.update(chunk)
  return sealOf(checksum).equals(await collect(input.take()))
}
