// Finds pieces of known texts, as a title that was cut short or a wrapped line holds them.
import type { Span } from './escapes.js'

/** Any shorter, and ordinary text would match by chance. */
export const PIECE_LENGTH = 8
const HASH_BITS = 24
const HASH_MASK = (1 << HASH_BITS) - 1
/** After as many shifts as a piece is long, a character has left the hash. */
const SHIFT = HASH_BITS / PIECE_LENGTH

export interface Found<Owner> extends Span {
  owner: Owner
}

function nextHash(hash: number, text: string, at: number): number {
  return ((hash << SHIFT) ^ text.charCodeAt(at)) & HASH_MASK
}

export class Pieces<Owner> {
  readonly #owners = new Map<string, Owner>()
  /** A bit for each hash. Making a string at every position of a log would take ten times as long. */
  readonly #hashes = new Uint8Array((HASH_MASK + 1) / 8)

  add(text: string, owner: Owner): void {
    let hash = 0
    for (let end = 1; end <= text.length; end++) {
      hash = nextHash(hash, text, end - 1)
      if (end < PIECE_LENGTH) continue
      const piece = text.slice(end - PIECE_LENGTH, end)
      if (!this.#owners.has(piece)) this.#owners.set(piece, owner)
      this.#hashes[hash >> 3] = (this.#hashes[hash >> 3] ?? 0) | (1 << (hash & 7))
    }
  }

  /** In order. Pieces that overlap make one span. */
  findIn(text: string): Found<Owner>[] {
    const found: Found<Owner>[] = []
    let hash = 0
    for (let end = 1; end <= text.length; end++) {
      hash = nextHash(hash, text, end - 1)
      if (((this.#hashes[hash >> 3] ?? 0) & (1 << (hash & 7))) === 0) continue
      const start = end - PIECE_LENGTH
      const owner = this.#owners.get(text.substring(start, end))
      if (owner === undefined) continue
      const last = found.at(-1)
      if (last && start < last.end) last.end = end
      else found.push({ start, end, owner })
    }
    return found
  }
}
