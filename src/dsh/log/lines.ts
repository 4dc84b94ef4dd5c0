export const NEWLINE = 0x0a

/** Of a line that spans chunks, only this much is kept. The events that we read in full are far smaller. */
const MAX_KEPT_BYTES = 4 * 1024 * 1024

const NO_BYTES = Buffer.alloc(0)

export interface Line {
  /** The line is `bytes` from `start` to `end`, without its newline. */
  bytes: Buffer
  start: number
  end: number
  /** Whether the end of a very long line was left off. */
  clipped: boolean
  /** Where the line's newline is in the whole text. */
  position: number
}

/** Splits text into lines without copying it. The object that the listener gets is reused. */
export class LineSplitter {
  /** Where the last complete line ends in the whole text. */
  wholeBytes = 0
  size = 0
  readonly #onLine: (line: Line) => void
  readonly #line: Line = { bytes: NO_BYTES, start: 0, end: 0, clipped: false, position: 0 }
  readonly #onLongPart: (part: Buffer) => void
  readonly #maxKeptBytes: number
  #kept: Buffer[] = []
  #isClipped = false

  /** `onLongPart` gets all of a line that is clipped, part by part, before `onLine` gets its start. */
  constructor(
    onLine: (line: Line) => void,
    onLongPart: (part: Buffer) => void = () => {},
    maxKeptBytes = MAX_KEPT_BYTES,
  ) {
    this.#maxKeptBytes = maxKeptBytes
    this.#onLine = onLine
    this.#onLongPart = onLongPart
  }

  push(text: Buffer): void {
    let start = 0
    for (let end = text.indexOf(NEWLINE); end >= 0; end = text.indexOf(NEWLINE, start)) {
      if (this.#kept.length === 0) this.#emit(text, start, end, this.size + end)
      else {
        this.#keep(text.subarray(0, end))
        const joined = Buffer.concat(this.#kept.splice(0))
        this.#emit(joined, 0, joined.length, this.size + end)
      }
      start = end + 1
    }
    if (start < text.length) this.#keep(text.subarray(start))
    this.size += text.length
  }

  #keep(part: Buffer): void {
    if (this.size - this.wholeBytes < this.#maxKeptBytes) {
      this.#kept.push(part)
      return
    }
    if (!this.#isClipped) for (const kept of this.#kept) this.#onLongPart(kept)
    this.#isClipped = true
    this.#onLongPart(part)
  }

  #emit(bytes: Buffer, start: number, end: number, position: number): void {
    const line = this.#line
    line.bytes = bytes
    line.start = start
    line.end = end
    line.clipped = this.#isClipped
    this.#isClipped = false
    line.position = position
    this.wholeBytes = position + 1
    this.#onLine(line)
  }
}
