export const NEWLINE = 0x0a

/** Of a line that spans chunks, only this much is kept. The events that we read in full are far smaller. */
const MAX_KEPT_BYTES = 4 * 1024 * 1024

const NO_BYTES = Buffer.alloc(0)
const NO_VIEW = new DataView(new ArrayBuffer(0))

export interface Line {
  /** The line is `bytes` from `start` to `end`, without its newline. */
  bytes: Buffer
  /** The same memory, to read four bytes at a time. */
  view: DataView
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
  readonly #line: Line = { bytes: NO_BYTES, view: NO_VIEW, start: 0, end: 0, clipped: false, position: 0 }
  #kept: Buffer[] = []

  constructor(onLine: (line: Line) => void) {
    this.#onLine = onLine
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
    if (this.size - this.wholeBytes < MAX_KEPT_BYTES) this.#kept.push(part)
  }

  #emit(bytes: Buffer, start: number, end: number, position: number): void {
    const line = this.#line
    if (line.bytes !== bytes) line.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    line.bytes = bytes
    line.start = start
    line.end = end
    line.clipped = end - start < position - this.wholeBytes
    line.position = position
    this.wholeBytes = position + 1
    this.#onLine(line)
  }
}
