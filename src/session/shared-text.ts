// How far two copies of a log tell one history, whichever machine's folders they name.
import { isDeepStrictEqual } from 'node:util'
import { ChunkReader, type Chunks, drain } from '../system/chunks.js'
import { attempt } from '../system/errors.js'
import { isDirectoryEvent } from '../dsh/log/facts.js'
import { NEWLINE } from '../dsh/log/lines.js'
import type { Event } from '../dsh/log/rows.js'

/** A longer line is the same only if its bytes are. */
const MAX_LINE_BYTES = 1024 * 1024

/** Reads a text, and remembers the line that it is in. */
class Cursor {
  position = 0
  readonly #reader: ChunkReader
  #line: Buffer[] = []
  #lineBytes = 0

  constructor(text: Chunks) {
    this.#reader = new ChunkReader(text)
  }

  peek(): Promise<Buffer> {
    return this.#reader.peek()
  }

  /** Passes these bytes, which are the start of what `peek` gave. */
  async pass(bytes: Buffer): Promise<void> {
    await drain(this.#reader.take(bytes.length))
    this.position += bytes.length
    const lineStart = bytes.lastIndexOf(NEWLINE) + 1
    if (lineStart > 0) this.#startLine()
    this.#lineBytes += bytes.length - lineStart
    if (this.#lineBytes <= MAX_LINE_BYTES) this.#line.push(bytes.subarray(lineStart))
  }

  /** Passes the rest of the line, and returns all of it. Undefined if it is too long or has no end. */
  async finishLine(): Promise<string | undefined> {
    while (this.#lineBytes <= MAX_LINE_BYTES) {
      const next = await this.peek()
      if (next.length === 0) return undefined
      if (next[0] === NEWLINE) {
        const line = Buffer.concat(this.#line).toString()
        await this.pass(next.subarray(0, 1))
        return line
      }
      const end = next.indexOf(NEWLINE)
      await this.pass(end < 0 ? next : next.subarray(0, end))
    }
    return undefined
  }

  close(): Promise<void> {
    return this.#reader.close()
  }

  #startLine(): void {
    this.#line = []
    this.#lineBytes = 0
  }
}

/** A log packs a run of cited events as `[first, last]`, and DSH's export lists each. This packs every run. */
function asRuns(seqs: unknown[]): unknown[][] {
  const runs: unknown[][] = []
  for (const item of seqs) {
    const run: unknown[] = Array.isArray(item) ? item : [item, item]
    const before = runs.at(-1)
    if (before && typeof before[1] === 'number' && run[0] === before[1] + 1) before[1] = run[1]
    else runs.push([...run])
  }
  return runs
}

/** What a line says, less the path of a directory change. Undefined if it is not JSON. */
function portableValueOf(line: string | undefined): unknown {
  if (line === undefined) return undefined
  const event = attempt(() => JSON.parse(line) as (Event & { sourceEventSeqs?: unknown }) | null)
  if (Array.isArray(event?.sourceEventSeqs)) event.sourceEventSeqs = asRuns(event.sourceEventSeqs)
  return event && isDirectoryEvent(event.type) ? { ...event, data: { ...event.data, cwd: null } } : event
}

function equalStart(left: Buffer, right: Buffer): Buffer {
  const length = Math.min(left.length, right.length)
  const start = left.subarray(0, length)
  if (start.equals(right.subarray(0, length))) return start
  const difference = start.findIndex((byte, at) => byte !== right[at])
  return start.subarray(0, difference)
}

/**
 * The position in each text before which every complete line is shared. Two lines are the same if they are the same
 * JSON, apart from the path in a directory change and the packing of the events that they cite.
 */
export async function sharedText(left: Chunks, right: Chunks): Promise<[number, number]> {
  const ours = new Cursor(left)
  const theirs = new Cursor(right)
  try {
    for (;;) {
      const same = equalStart(await ours.peek(), await theirs.peek())
      if (same.length > 0) {
        await ours.pass(same)
        await theirs.pass(same)
        continue
      }
      const parting: [number, number] = [ours.position, theirs.position]
      const ourValue = portableValueOf(await ours.finishLine())
      const theirValue = portableValueOf(await theirs.finishLine())
      if (ourValue === undefined || !isDeepStrictEqual(ourValue, theirValue)) return parting
    }
  } finally {
    await Promise.all([ours.close(), theirs.close()])
  }
}
