// Replaces stretches of a log as it streams by.
import { makeFrame } from '../frames/encode.js'
import { ChunkReader, type Chunks, drain } from '../system/chunks.js'
import { NEWLINE } from '../dsh/log/lines.js'

const FRAME_TEXT_BYTES = 1024 * 1024

export interface Patch {
  start: number
  end: number
  /** Gets the bytes from `start` to `end`, and gives those that take their place. */
  replace: (old: Chunks) => Chunks
}

export function shifted(patches: Patch[], distance: number): Patch[] {
  return patches.map(({ start, end, replace }) => ({ start: start + distance, end: end + distance, replace }))
}

/** The patches must be in order, and must not overlap. */
export async function* patched(chunks: Chunks, patches: Patch[]): AsyncGenerator<Buffer> {
  const input = new ChunkReader(chunks)
  let offset = 0
  try {
    for (const { start, end, replace } of patches) {
      yield* input.take(start - offset)
      const old = input.take(end - start)
      yield* replace(old)
      await drain(old)
      offset = end
    }
    yield* input.take()
  } finally {
    await input.close()
  }
}

/** The complete lines of a text, as frames of about a megabyte or as they are. */
export async function* encodeLines(text: Chunks, compressed: boolean): AsyncGenerator<Buffer> {
  const encode = (lines: Buffer): Promise<Buffer> | Buffer => (compressed ? makeFrame(lines) : lines)
  let held: Buffer[] = []
  let heldBytes = 0
  for await (const chunk of text) {
    heldBytes += chunk.length
    const end = heldBytes < FRAME_TEXT_BYTES ? 0 : chunk.lastIndexOf(NEWLINE) + 1
    if (end > 0) {
      yield encode(Buffer.concat([...held, chunk.subarray(0, end)]))
      held = []
      heldBytes = chunk.length - end
    }
    held.push(chunk.subarray(end))
  }
  const rest = Buffer.concat(held)
  const end = rest.lastIndexOf(NEWLINE) + 1
  if (end > 0) yield encode(rest.subarray(0, end))
}
