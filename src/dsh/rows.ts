// A row is a line of a log's body: one event or, in v0 and v1, a packed run of them.
import type { Line } from './lines.js'

export interface Event {
  type: string
  seq?: number
  seq0?: number
  time?: number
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
  return { type: event.type, firstSeq, lastSeq: firstSeq + gaps }
}

const TYPE_KEY = Buffer.from('{"type":"')
const SEQ_KEY = Buffer.from('","seq')
const GAPS_KEY = Buffer.from('"dt":[')
const [QUOTE, COMMA, ZERO, COLON, OPEN, CLOSE] = Buffer.from('",0:[]')

function hasAt(bytes: Buffer, at: number, expected: Buffer): boolean {
  for (let index = 0; index < expected.length; index++) if (bytes[at + index] !== expected[index]) return false
  return true
}

/** Making a string for each of millions of lines would cost more than all the rest. */
const recentTypes = new Array<{ bytes: Buffer; type: string } | undefined>(256)

function typeAt(bytes: Buffer, start: number, end: number): string {
  const slot = ((end - start) * 31 + bytes[start]! * 7 + bytes[end - 1]!) & 255
  const recent = recentTypes[slot]
  if (recent?.bytes.length === end - start && hasAt(bytes, start, recent.bytes)) return recent.type
  const type = bytes.toString('utf8', start, end)
  recentTypes[slot] = { bytes: Buffer.from(type), type }
  return type
}

/** The row of a line that starts as DSH writes them, `{"type":"…","seq":…`, read from those bytes alone. */
export function skimRow(line: Line): Row | undefined {
  const { bytes, start, end } = line
  const typeStart = start + TYPE_KEY.length
  let at = typeStart
  while (at < end && bytes[at] !== QUOTE) at++
  if (!hasAt(bytes, start, TYPE_KEY) || !hasAt(bytes, at, SEQ_KEY)) return undefined
  const type = typeAt(bytes, typeStart, at)

  at += SEQ_KEY.length
  const packed = bytes[at] === ZERO
  if (packed) at++
  if (bytes[at++] !== QUOTE || bytes[at++] !== COLON) return undefined
  let firstSeq = 0
  for (; bytes[at]! >= ZERO! && bytes[at]! < COLON!; at++) firstSeq = firstSeq * 10 + bytes[at]! - ZERO!
  if (bytes[at] !== COMMA) return undefined
  if (!packed) return { type, firstSeq, lastSeq: firstSeq }

  // A packed row lists the time gaps between its events.
  while (at < end && bytes[at] !== OPEN) at++
  if (!hasAt(bytes, ++at - GAPS_KEY.length, GAPS_KEY)) return undefined
  let gaps = bytes[at] === CLOSE ? 0 : 1
  for (; at < end && bytes[at] !== CLOSE; at++) if (bytes[at] === COMMA) gaps++
  return { type, firstSeq, lastSeq: firstSeq + gaps }
}
