// The signs that 0.2 may refuse a log which can be had in passing. They travel with a log's facts, so that a restore
// need not decode a log that shows none.
import type { LogFacts } from '../log/facts.js'
import type { Line } from '../log/lines.js'
import { parseEvent } from '../log/rows.js'
import { shapeFaultsOf, typeOf } from './check-shape.js'
import { CHUNK_TYPES, MESSAGE_TYPES } from './event-types.js'
import { headOf } from './order-rules.js'
import { type FormatReader, readerOf } from './reader.js'

/** These make up nearly all of a log, and only DSH itself writes them. */
const UNPARSED_TYPES = new Set([
  ...CHUNK_TYPES,
  'turn/start',
  'turn/end',
  'step/start',
  'step/end',
  'request/header',
  'assistant/message',
  'tool/call',
  'tool/result',
])

/** DSH writes a message's source after its content, and within a string its quotes would be escaped. */
const BY_THE_USER = Buffer.from('"source":{"kind":"user"')
const MAX_BYTES_AFTER_SOURCE = 256

function isUsersPrompt({ bytes, start, end }: Line): boolean {
  return bytes.subarray(Math.max(start, end - MAX_BYTES_AFTER_SOURCE), end).includes(BY_THE_USER)
}

function hasShapeFault(type: string, line: Line, reader: FormatReader): boolean {
  if (UNPARSED_TYPES.has(type)) return false
  if (line.clipped) return !typeOf({ type }, reader)
  if (type === 'user/message' && isUsersPrompt(line)) return false
  const event = parseEvent(line)
  return event !== undefined && shapeFaultsOf(event, reader).length > 0
}

/** Unless it upgrades a log, 0.2 passes over an event of an unknown type only if that is marked `ignorable`. */
function hasUnknownType(type: string, line: Line, reader: FormatReader): boolean {
  if (typeOf({ type }, reader)) return false
  return parseEvent(line)?.ignorable !== true
}

/** Gives a function that takes each row of a log of this version, and sets `hasHead` and `isSuspect` of its facts. */
export function suspicion(facts: LogFacts, version: number): (type: string, line: Line) => void {
  const reader = readerOf('0.2', { version })
  const head = headOf(reader)
  const hasFault = reader.name === 'upgrade' ? hasShapeFault : hasUnknownType
  return (type, line) => {
    if (facts.isSuspect) return
    if (type === head) facts.hasHead = true
    const isEarly = !facts.hasHead && MESSAGE_TYPES.includes(type)
    if (isEarly || hasFault(type, line, reader)) facts.isSuspect = true
  }
}
