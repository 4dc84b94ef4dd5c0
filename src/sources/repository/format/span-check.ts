import { Checksum } from '../../../system/checksum.js'
import type { Range } from './range.js'

/** Where a range lies now. */
export interface Placed {
  range: Range
  /** Of the pack's file. */
  name: string
  start: number
  end: number
}

/** Is told of the bytes of each range as they pass, before they are judged. */
export interface RangeSink {
  /** The chunk is transient. */
  write(chunk: Buffer): void
  /** The last bytes that were written are this range, and pass its checksum. */
  accept(range: Range): void
}

/** Holds a run of a pack's bytes to the checksums of the ranges in it, which are in order and do not overlap. */
export class SpanCheck {
  readonly #span: Placed[]
  readonly #sink: RangeSink | undefined
  readonly #damaged: Placed[] = []
  #position: number
  #next = 0
  #checksum: Checksum | undefined

  /** `start` is the offset in the pack of the first byte that will be pushed. */
  constructor(span: Placed[], start: number, sink?: RangeSink) {
    this.#span = span
    this.#position = start
    this.#sink = sink
  }

  push(chunk: Buffer): void {
    const chunkStart = this.#position
    this.#position += chunk.length
    for (
      let placed = this.#span[this.#next];
      placed && placed.start < this.#position;
      placed = this.#span[this.#next]
    ) {
      const [, , , expected] = placed.range
      const part = chunk.subarray(Math.max(0, placed.start - chunkStart), Math.max(0, placed.end - chunkStart))
      this.#checksum ??= new Checksum()
      this.#checksum.update(part)
      this.#sink?.write(part)
      if (placed.end > this.#position) return
      if (this.#checksum.hex === expected) this.#sink?.accept(placed.range)
      else this.#damaged.push(placed)
      this.#checksum = undefined
      this.#next++
    }
  }

  /** The ranges that have failed their checksum. */
  get damaged(): Placed[] {
    return this.#damaged
  }

  /** The ranges whose end has not come. */
  get unread(): Placed[] {
    return this.#span.slice(this.#next)
  }
}

/** Cuts ranges, in the order given, into runs that are each worth one read: at most `maxGap` bytes lie between two. */
export function spansOf(places: Placed[], maxGap: number): Span[] {
  const spans: Span[] = []
  for (const placed of places) {
    const span = spans.at(-1)
    const gap = span?.name === placed.name ? placed.start - span.end : Infinity
    if (span && gap >= 0 && gap <= maxGap) {
      span.places.push(placed)
      span.end = placed.end
    } else spans.push({ name: placed.name, start: placed.start, end: placed.end, places: [placed] })
  }
  return spans
}

export interface Span {
  name: string
  start: number
  end: number
  places: Placed[]
}
