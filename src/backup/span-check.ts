import { Checksum } from '../system/checksum.js'
import type { Range } from './snapshot.js'

/** Holds a run of a pack's bytes, from the start of its first range, to the checksums of the ranges in it. */
export class SpanCheck {
  readonly #span: Range[]
  readonly #damaged: Range[] = []
  #position: number
  #next = 0
  #checksum: Checksum

  constructor(span: Range[]) {
    this.#span = span
    this.#position = span[0]![1]
    this.#checksum = new Checksum(span[0]![2])
  }

  /** Returns the parts of the chunk that lie in a range, each with the range that it ends, if it ends one. */
  push(chunk: Buffer): { part: Buffer; ends?: Range }[] {
    const parts: { part: Buffer; ends?: Range }[] = []
    for (let range; (range = this.#span[this.#next]) && range[1] < this.#position + chunk.length;) {
      const from = range[1] - this.#position
      const part = chunk.subarray(Math.max(0, from), from + range[2])
      const isEnded = from + range[2] <= chunk.length
      this.#checksum.update(part)
      parts.push({ part, ends: isEnded ? range : undefined })
      if (!isEnded) break
      if (this.#checksum.hex !== range[3]) this.#damaged.push(range)
      this.#checksum = new Checksum(this.#span[++this.#next]?.[2])
    }
    this.#position += chunk.length
    return parts
  }

  /** The ranges that fail their checksum, and those whose end never came. */
  finish(): Range[] {
    return [...this.#damaged, ...this.#span.slice(this.#next)]
  }
}
