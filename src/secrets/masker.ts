// Takes known secrets out of a text: whole, in pieces, escaped or encoded.
import { unique } from '../system/collections.js'
import { attempt } from '../system/errors.js'
import { MAX_ESCAPE_DEPTH, positionsIn, unescaped } from './escapes.js'
import { type Found, PIECE_LENGTH, Pieces } from './pieces.js'
import type { Secret } from './secret.js'

/** A piece such as "password" is a word of other texts too, and tells nothing. */
const PLAIN_WORD = /^[\s._/:-]*(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,11})[\s._/:-]*$/
/** DSH cuts a title at a number of bytes, wherever that falls. */
const MIN_CUT_LENGTH = 4
const CUT_MARK = /(?:…|\.\.\.)$/

export interface MaskedSecret extends Secret {
  /** What stands in its place. */
  marker: string
}

/** What base64 makes of the bytes, at each of the three offsets that they can have, less what depends on others. */
function inBase64(value: string): string[] {
  const bytes = Buffer.from(value)
  return [0, 1, 2].map((skipped) => {
    const rest = bytes.subarray(skipped)
    return rest.subarray(0, rest.length - (rest.length % 3)).toString('base64')
  })
}

function spellingsOf(value: string): string[] {
  const encoded = inBase64(value).filter(({ length }) => length >= PIECE_LENGTH)
  return unique([value, attempt(() => encodeURIComponent(value)) ?? value, ...encoded])
}

function merged(spans: Found<Secret>[]): Found<Secret>[] {
  const result: Found<Secret>[] = []
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1)
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end)
    else result.push({ ...span })
  }
  return result
}

export class Masker {
  readonly #byValue = new Map<string, Secret>()
  readonly #pieces = new Pieces<Secret>()
  /** Too short for pieces, or such that a piece of them passes for a word. */
  readonly #whole: Secret[] = []
  readonly #byStart = new Map<string, Secret>()
  readonly #masked = new Map<Secret, MaskedSecret>()

  constructor(secrets: Secret[]) {
    for (const secret of secrets) {
      const { value } = secret
      if (value === '' || this.#byValue.has(value)) continue
      this.#byValue.set(value, secret)
      for (const spelling of spellingsOf(value)) this.#pieces.add(spelling, secret)
      if (value.length < PIECE_LENGTH || PLAIN_WORD.test(value)) this.#whole.push(secret)
      for (let length = MIN_CUT_LENGTH; length < PIECE_LENGTH; length++)
        this.#byStart.set(value.slice(0, length), secret)
    }
  }

  /** Those of which anything has been masked so far, in the order of their markers. */
  get masked(): MaskedSecret[] {
    return [...this.#masked.values()]
  }

  mask(text: string): string {
    return this.maskParts([text]).join('')
  }

  /** Masks the text that the parts make together. A marker goes into the part in which its secret begins. */
  maskParts(parts: string[]): string[] {
    if (this.#byValue.size === 0) return parts
    const text = parts.join('')
    const spans = merged([...this.#findIn(text, MAX_ESCAPE_DEPTH), ...this.#cutShortIn(text)]).reverse()
    let at = 0
    let partEnd = 0
    return parts.map(({ length }) => {
      partEnd += length
      let result = ''
      for (let span = spans.at(-1); span && span.start < partEnd; span = spans.at(-1)) {
        result += text.slice(at, span.start) + this.#markerOf(text.slice(span.start, span.end), span.owner)
        at = span.end
        spans.pop()
      }
      result += text.slice(at, partEnd)
      at = Math.max(at, partEnd)
      return result
    })
  }

  #findIn(text: string, depth: number): Found<Secret>[] {
    const found = this.#pieces.findIn(text).filter(({ start, end }) => !PLAIN_WORD.test(text.slice(start, end)))
    for (const owner of this.#whole) {
      const { value } = owner
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1))
        found.push({ start, end: start + value.length, owner })
    }
    const inner = depth > 0 ? unescaped(text) : text
    const innerSpans = inner === text ? [] : this.#findIn(inner, depth - 1)
    if (innerSpans.length === 0) return found
    const positionOf = positionsIn(text)
    return [
      ...found,
      ...innerSpans.map(({ start, end, owner }) => ({ start: positionOf(start), end: positionOf(end), owner })),
    ]
  }

  /** The first few characters of a secret, with which the text ends. */
  #cutShortIn(text: string): Found<Secret>[] {
    const end = text.length - (CUT_MARK.exec(text.slice(-3))?.[0].length ?? 0)
    for (let start = Math.max(0, end - PIECE_LENGTH + 1); start <= end - MIN_CUT_LENGTH; start++) {
      const ending = text.slice(start, end)
      const owner = this.#byStart.get(ending)
      if (owner && !PLAIN_WORD.test(ending)) return [{ start, end, owner }]
    }
    return []
  }

  /** Keys of one service begin alike, so the owner of a span's first piece may be another one. */
  #markerOf(found: string, ownerOfStart: Secret): string {
    const secret = this.#byValue.get(found) ?? ownerOfStart
    const masked = this.#masked.get(secret) ?? { ...secret, marker: `[masked-${this.#masked.size + 1}]` }
    this.#masked.set(secret, masked)
    return masked.marker
  }
}
