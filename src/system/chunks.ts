// A generator function is never declared inside code that runs once a file: V8 makes a new class for each, which is
// slow and keeps every buffer that it saw alive until a full collection.

/** Bytes in order. A reader may keep a chunk, unless it has asked for transient ones. */
export type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>

export interface Reading {
  /** The reader is done with each chunk when it asks for the next, so its buffer can be used again. */
  transient?: boolean
}

export const TRANSIENT: Reading = { transient: true }

export async function collect(chunks: Chunks): Promise<Buffer> {
  const parts: Buffer[] = []
  for await (const chunk of chunks) parts.push(chunk)
  return join(parts)
}

export function join(parts: Buffer[]): Buffer {
  const [first] = parts
  return first && parts.length === 1 ? first : Buffer.concat(parts)
}

/** Reads to the end, for what the reading itself checks. */
export async function drain(chunks: Chunks): Promise<void> {
  for await (const chunk of chunks) void chunk
}

export async function* concat(...parts: Chunks[]): AsyncGenerator<Buffer> {
  for (const part of parts) yield* part
}

/** Bytes `start` to `end`. It reads all of its input, so that a checksum at the input's end is still checked. */
export async function* slice(chunks: Chunks, start: number, end = Infinity): AsyncGenerator<Buffer> {
  let offset = 0
  for await (const chunk of chunks) {
    const part = chunk.subarray(Math.max(0, start - offset), Math.max(0, end - offset))
    offset += chunk.length
    if (part.length > 0) yield part
  }
}

/** Hands out a stream in portions of the caller's choosing. */
export class ChunkReader {
  readonly #input: AsyncGenerator<Buffer>
  #held: Buffer = Buffer.alloc(0)

  constructor(chunks: Chunks) {
    this.#input = concat(chunks)
  }

  /** The next bytes, without taking them; empty at the end. */
  async peek(): Promise<Buffer> {
    while (this.#held.length === 0) {
      const next = await this.#input.next()
      if (next.done) break
      this.#held = next.value
    }
    return this.#held
  }

  /** The next `length` bytes, or fewer at the end. */
  async *take(length = Infinity): AsyncGenerator<Buffer> {
    for (let left = length; left > 0 && (await this.peek()).length > 0;) {
      const part = this.#held.subarray(0, left)
      this.#held = this.#held.subarray(part.length)
      left -= part.length
      yield part
    }
  }

  async close(): Promise<void> {
    await this.#input.return(undefined)
  }
}

/** The first `length` bytes, or fewer. Unlike `slice`, it reads no further. */
export async function startOf(chunks: Chunks, length: number): Promise<Buffer> {
  const reader = new ChunkReader(chunks)
  try {
    return await collect(reader.take(length))
  } finally {
    await reader.close()
  }
}

/** How many bytes two streams have in common from their start. */
export async function commonLength(left: Chunks, right: Chunks): Promise<number> {
  const other = new ChunkReader(right)
  let length = 0
  try {
    for await (const ours of left) {
      const theirs = await collect(other.take(ours.length))
      if (!ours.equals(theirs)) return length + ours.findIndex((byte, at) => byte !== theirs[at])
      length += ours.length
    }
    return length
  } finally {
    await other.close()
  }
}
