// Buffers that are used over and over. They stay in the processor's cache, and cost no garbage collection.

export const CHUNK_BYTES = 256 * 1024

const spare: Buffer[] = []

export function borrowBuffer(): Buffer {
  return spare.pop() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES)
}

export function returnBuffer(buffer: Buffer): void {
  spare.push(buffer)
}
