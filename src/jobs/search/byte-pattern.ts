/**
 * Horspool's search, for a pattern that allows several bytes at each place. A regular expression would need a string of
 * every line, and collecting those strings costs more than the search.
 */
export class BytePattern {
  /** For each place, a flag for each byte. */
  readonly #allowed: Uint8Array[]
  /** How far the pattern can move on when its last place is over a byte. */
  readonly #skips: Uint8Array

  /** From 1 to 255 places. */
  constructor(places: number[][]) {
    this.#allowed = places.map((bytes) => Uint8Array.from({ length: 256 }, (_, byte) => Number(bytes.includes(byte))))
    this.#skips = new Uint8Array(256).fill(places.length)
    for (const [place, bytes] of places.slice(0, -1).entries())
      for (const byte of bytes) this.#skips[byte] = places.length - 1 - place
  }

  isIn(bytes: Uint8Array): boolean {
    const skips = this.#skips
    const length = this.#allowed.length
    const last = this.#allowed[length - 1] ?? new Uint8Array(256)
    for (let end = length - 1; end < bytes.length;) {
      const byte = bytes[end] ?? 0
      if (last[byte] && this.#isAt(bytes, end + 1 - length)) return true
      end += skips[byte] ?? 1
    }
    return false
  }

  #isAt(bytes: Uint8Array, start: number): boolean {
    for (let place = 0; place < this.#allowed.length; place++)
      if (!this.#allowed[place]?.[bytes[start + place] ?? 0]) return false
    return true
  }
}
