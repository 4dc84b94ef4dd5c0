// A shortcut past JSON.parse, for lines that start exactly as DSH writes them. Any other line has to be parsed.
import type { Line } from './lines.js'
import { type Row, rowOf } from './rows.js'

const QUOTE = 0x22
const COMMA = 0x2c
const ZERO = 0x30
const NINE = 0x39
const OPEN_BRACKET = 0x5b
const CLOSE_BRACKET = 0x5d

/** How the lines of one kind start: `{"type":"…","seq":`, or `"seq0":` for a packed run. */
interface Opening {
  bytes: Buffer
  type: string
  isPacked: boolean
}

const OPENING = /^\{"type":"([\w./:-]+)","seq(0?)":/
const MAX_OPENING_BYTES = 128
const MAX_OPENINGS = 256
const TYPE_OFFSET = '{"type":"'.length
const GAPS_KEY = Buffer.from('"dt":[')

/** By the length of their type. Making a string for each of millions of lines would cost more than all the rest. */
const openings = new Map<number, Opening[]>()
let openingCount = 0

function hasAt(bytes: Buffer, at: number, expected: Buffer): boolean {
  for (let index = 0; index < expected.length; index++) if (bytes[at + index] !== expected[index]) return false
  return true
}

/** Where the byte next occurs in the line, or the line's end. For a few bytes, a loop is faster than `indexOf`. */
function find({ bytes, end }: Line, byte: number, from: number): number {
  let at = from
  while (at < end && bytes[at] !== byte) at++
  return at
}

function isDigit(byte: number | undefined): byte is number {
  return byte !== undefined && byte >= ZERO && byte <= NINE
}

function openingOf(line: Line): Opening | undefined {
  const typeStart = line.start + TYPE_OFFSET
  const known = openings.get(find(line, QUOTE, typeStart) - typeStart)
  if (known) for (const opening of known) if (hasAt(line.bytes, line.start, opening.bytes)) return opening
  return learnOpening(line)
}

function learnOpening({ bytes, start, end }: Line): Opening | undefined {
  const [text, type, zero] =
    OPENING.exec(bytes.toString('latin1', start, Math.min(end, start + MAX_OPENING_BYTES))) ?? []
  if (!text || !type) return undefined
  const opening = { bytes: Buffer.from(text), type, isPacked: zero === '0' }
  if (openingCount < MAX_OPENINGS) {
    openings.set(type.length, [...(openings.get(type.length) ?? []), opening])
    openingCount++
  }
  return opening
}

/** A packed row lists the time gaps between its events, in its first array. */
function countGaps(line: Line, from: number): number | undefined {
  const { bytes, end } = line
  const listStart = find(line, OPEN_BRACKET, from) + 1
  if (!hasAt(bytes, listStart - GAPS_KEY.length, GAPS_KEY)) return undefined
  if (bytes[listStart] === CLOSE_BRACKET) return 0
  let gaps = 1
  for (let at = listStart; at < end; at++) {
    const byte = bytes[at]
    if (byte === CLOSE_BRACKET) return gaps
    if (byte === COMMA) gaps++
    else if (!isDigit(byte)) return undefined
  }
  return undefined
}

export function skimType(line: Line): string | undefined {
  return openingOf(line)?.type
}

/** Some twenty times faster than parsing. It does not check the rest of the line. */
export function skimRow(line: Line): Row | undefined {
  const opening = openingOf(line)
  if (!opening) return undefined
  const { bytes } = line
  const digitsStart = line.start + opening.bytes.length
  let at = digitsStart
  let firstSeq = 0
  for (let byte = bytes[at]; isDigit(byte); byte = bytes[at]) {
    firstSeq = firstSeq * 10 + (byte - ZERO)
    at++
  }
  if (at === digitsStart || bytes[at] !== COMMA) return undefined
  const gaps = opening.isPacked ? countGaps(line, at) : 0
  return gaps === undefined ? undefined : rowOf(opening.type, firstSeq, gaps)
}
