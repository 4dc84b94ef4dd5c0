// A row is a line of a log's body: one event or, in v0 and v1, a packed run of them.
import type { Line } from './lines.js'

export interface Event {
  type: string
  seq?: number
  seq0?: number
  time?: number
  ignorable?: unknown
  data?: Record<string, unknown>
}

export interface Row {
  type: string
  firstSeq: number
  lastSeq: number
}

export function parseEvent({ bytes, start, end }: Line): Event | undefined {
  try {
    const event = JSON.parse(bytes.toString('utf8', start, end)) as Partial<Event> | null
    return typeof event?.type === 'string' ? (event as Event) : undefined
  } catch {
    return undefined
  }
}

/** The row of a line that is parsed in full, which is some twenty times slower than `skimRow`. */
export function parseRow(line: Line): Row | undefined {
  const event = parseEvent(line)
  const firstSeq = event?.seq ?? event?.seq0
  if (!event || typeof firstSeq !== 'number') return undefined
  const gaps = event.seq === undefined && Array.isArray(event.data?.dt) ? event.data.dt.length : 0
  return rowOf(event.type, firstSeq, gaps)
}

function isSeq(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0
}

/** A line whose number is no count, such as 0.5 or 1e300, is no row. */
function rowOf(type: string, firstSeq: number, gaps: number): Row | undefined {
  const lastSeq = firstSeq + gaps
  return isSeq(firstSeq) && isSeq(lastSeq) ? { type, firstSeq, lastSeq } : undefined
}

const OPENING = /^\{"type":"([ !#-[\]-~]+)","seq/
const MAX_OPENING_BYTES = 128
const MAX_OPENINGS = 128
const GAPS_KEY = Buffer.from('"dt":[')
const [QUOTE, COMMA, ZERO, COLON, OPEN, CLOSE] = Buffer.from('",0:[]')

function hasAt(bytes: Buffer, at: number, expected: Buffer): boolean {
  for (let index = 0; index < expected.length; index++) if (bytes[at + index] !== expected[index]) return false
  return true
}

/** Whether any of four bytes is `[`. */
function holdsOpen(word: number): boolean {
  const others = word ^ 0x5b5b5b5b
  return ((others - 0x01010101) & ~others & 0x80808080) !== 0
}

/** How the lines of one type start: `{"type":"…","seq`. */
interface Opening {
  type: string
  length: number
  /** Its bytes, four at a time; the last four may overlap those before. */
  words: Int32Array
}

/** Making a string for each of millions of lines would cost more than all the rest. Common ones move up. */
const openings: Opening[] = []

function startsWith({ view, start, end }: Line, { length, words }: Opening): boolean {
  const last = words.length - 1
  if (length > end - start || view.getInt32(start + length - 4, true) !== words[last]) return false
  for (let index = 0; index < last; index++) if (view.getInt32(start + 4 * index, true) !== words[index]) return false
  return true
}

function openingOf(line: Line): Opening | undefined {
  for (let index = 0; index < openings.length; index++) {
    const opening = openings[index]!
    if (!startsWith(line, opening)) continue
    if (index > 0) {
      openings[index] = openings[index - 1]!
      openings[index - 1] = opening
    }
    return opening
  }
  return learnOpening(line)
}

function learnOpening({ bytes, view, start, end }: Line): Opening | undefined {
  const [text, type] = OPENING.exec(bytes.toString('latin1', start, Math.min(end, start + MAX_OPENING_BYTES))) ?? []
  if (!text || !type) return undefined
  const { length } = text
  const words: number[] = []
  for (let at = 0; at < length; at += 4) words.push(view.getInt32(start + Math.min(at, length - 4), true))
  return (openings[Math.min(openings.length, MAX_OPENINGS - 1)] = { type, length, words: Int32Array.from(words) })
}

/** The row of a line that starts as DSH writes them, `{"type":"…","seq":…`, read from those bytes alone. */
export function skimRow(line: Line): Row | undefined {
  const opening = openingOf(line)
  if (!opening) return undefined
  const { bytes, start, end } = line
  const { type } = opening
  let at = start + opening.length
  const packed = bytes[at] === ZERO
  if (packed) at++
  if (bytes[at++] !== QUOTE || bytes[at++] !== COLON) return undefined
  let firstSeq = 0
  for (; bytes[at]! >= ZERO! && bytes[at]! < COLON!; at++) firstSeq = firstSeq * 10 + bytes[at]! - ZERO!
  if (bytes[at] !== COMMA) return undefined
  if (!packed) return rowOf(type, firstSeq, 0)

  // A packed row lists the time gaps between its events.
  while (at + 4 <= end && !holdsOpen(line.view.getInt32(at))) at += 4
  while (at < end && bytes[at] !== OPEN) at++
  if (!hasAt(bytes, ++at - GAPS_KEY.length, GAPS_KEY)) return undefined
  let gaps = bytes[at] === CLOSE ? 0 : 1
  for (; at < end && bytes[at] !== CLOSE; at++) if (bytes[at] === COMMA) gaps++
  return rowOf(type, firstSeq, gaps)
}
