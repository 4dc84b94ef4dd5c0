import { Checksum } from '../system/checksum.js'
import type { Chunks } from '../system/chunks.js'

/** The magic number and length of a skippable frame, which zstd passes over. */
const SEAL_START = '5d2a4d1808000000'
export const SEAL_BYTES = 16

/** What every pack and snapshot ends with: the checksum of all that comes before. */
export function sealOf(checksum: Checksum): Buffer {
  return Buffer.from(SEAL_START + checksum.hex, 'hex')
}

/** Transient chunks will do. */
export async function isSealed(chunks: Chunks, size: number): Promise<boolean> {
  const checksum = new Checksum()
  let seal = ''
  let left = size - SEAL_BYTES
  for await (const chunk of chunks) {
    const body = chunk.subarray(0, Math.max(0, left))
    checksum.update(body)
    left -= body.length
    seal += chunk.toString('hex', body.length)
  }
  return seal === SEAL_START + checksum.hex
}
