// A row is a line of a log's body: one event or, in v0 and v1, a packed run of them.
import { attempt } from '../../system/errors.js'
import type { Line } from './lines.js'

export interface Event {
  type: string
  seq?: number
  seq0?: number
  time?: number
  ignorable?: unknown
  surfaceOp?: unknown
  sourceEventSeqs?: unknown
  data?: Record<string, unknown>
}

export interface Row {
  type: string
  firstSeq: number
  lastSeq: number
}

type LineBytes = Pick<Line, 'bytes' | 'start' | 'end'>

/** Undefined if the line is not JSON. */
export function parseLine({ bytes, start, end }: LineBytes): unknown {
  return attempt((): unknown => JSON.parse(bytes.toString('utf8', start, end)))
}

function asEvent(value: unknown): Event | undefined {
  const event = value as Partial<Event> | null | undefined
  return typeof event?.type === 'string' ? (event as Event) : undefined
}

export function parseEvent(line: LineBytes): Event | undefined {
  return asEvent(parseLine(line))
}

function isSeq(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0
}

/** A line whose number is no count, such as 0.5 or 1e300, is no row. */
export function rowOf(type: string, firstSeq: number, gaps: number): Row | undefined {
  const lastSeq = firstSeq + gaps
  return isSeq(firstSeq) && isSeq(lastSeq) ? { type, firstSeq, lastSeq } : undefined
}

export function rowOfValue(value: unknown): Row | undefined {
  const event = asEvent(value)
  const firstSeq = event?.seq ?? event?.seq0
  if (!event || typeof firstSeq !== 'number') return undefined
  const gaps = event.seq === undefined && Array.isArray(event.data?.dt) ? event.data.dt.length : 0
  return rowOf(event.type, firstSeq, gaps)
}

const EVENT_START = /^\s*\{\s*"type"\s*:\s*"([^"\\]+)"\s*,\s*"seq"\s*:\s*(\d+)\s*,/
const MAX_START_BYTES = 512

/** The row of a line whose end was left off, so that it cannot be parsed. */
export function rowOfClipped({ bytes, start }: Line): Row | undefined {
  const [, type, seq] = EVENT_START.exec(bytes.toString('utf8', start, start + MAX_START_BYTES)) ?? []
  return type === undefined ? undefined : rowOf(type, Number(seq), 0)
}
