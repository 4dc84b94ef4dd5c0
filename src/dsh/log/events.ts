// Reads a log's body as lines whose type is known, and which are parsed only on demand.
import { type Decoded, decodeFrames } from '../../frames/decode.js'
import { msg, type Text } from '../../messages/message.js'
import type { Chunks } from '../../system/chunks.js'
import { formatBytes } from '../../system/words.js'
import { type Line, LineSplitter } from './lines.js'
import { type Event, parseEvent, rowOfClipped } from './rows.js'
import { skimType } from './skim.js'

/** A line is held three times over while it is parsed. */
export const MAX_EVENT_BYTES = 32 * 1024 * 1024

export type TypeFilter = (type: string) => boolean

/** A part of a log that cannot be read. */
export class Gap {
  readonly cause: Text
  /** What is known of an event that is too long to be held. */
  readonly event: Event | undefined

  constructor(cause: Text, event?: Event) {
    this.cause = cause
    this.event = event
  }
}

const NO_EVENT = new Gap(msg('transcript.no-event'))

export class EventLine {
  readonly type: string
  readonly bytes: Buffer
  readonly start: number
  readonly end: number

  constructor(type: string, { bytes, start, end }: Line) {
    this.type = type
    this.bytes = bytes
    this.start = start
    this.end = end
  }

  parse(): Event | Gap {
    return parseEvent(this) ?? NO_EVENT
  }
}

export type LogLine = EventLine | Gap

function clippedLine(line: Line, isWanted: TypeFilter): Gap | undefined {
  const row = rowOfClipped(line)
  if (row && !isWanted(row.type)) return undefined
  const cause = msg('transcript.too-long', { limit: formatBytes(MAX_EVENT_BYTES) })
  return new Gap(cause, row && { type: row.type, seq: row.firstSeq })
}

function wantedLine(line: Line, isWanted: TypeFilter): LogLine | undefined {
  if (line.clipped) return clippedLine(line, isWanted)
  const type = skimType(line) ?? parseEvent(line)?.type
  if (type === undefined) return NO_EVENT
  return isWanted(type) ? new EventLine(type, line) : undefined
}

async function* asDecoded(text: Chunks): AsyncGenerator<Decoded> {
  for await (const chunk of text) yield { offset: 0, text: chunk }
}

/** Many lines at a time, since an await for each would cost more than reading it. It goes on after a gap if it can. */
export async function* linesIn(body: Chunks, compressed: boolean, isWanted: TypeFilter): AsyncGenerator<LogLine[]> {
  const found: LogLine[] = []
  const take = (line: Line): void => {
    const wanted = wantedLine(line, isWanted)
    if (wanted) found.push(wanted)
  }
  const lines = new LineSplitter(take, undefined, MAX_EVENT_BYTES)
  for await (const decoded of compressed ? decodeFrames(body) : asDecoded(body)) {
    if (decoded.fault) found.push(new Gap(decoded.fault.reason))
    else lines.push(decoded.text)
    if (found.length > 0) yield found.splice(0)
  }
}

/** Passes over gaps. An event that is too long to be held comes with no `data`. */
export async function* eventsIn(batches: AsyncIterable<LogLine[]>): AsyncGenerator<Event> {
  for await (const lines of batches) {
    for (const line of lines) {
      const parsed = line instanceof Gap ? line : line.parse()
      const event = parsed instanceof Gap ? parsed.event : parsed
      if (event) yield event
    }
  }
}
