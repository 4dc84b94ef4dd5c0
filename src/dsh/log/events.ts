import type { Chunks } from '../../system/chunks.js'
import { type Line, LineSplitter } from './lines.js'
import { type Event, parseEvent, rowOfClipped } from './rows.js'
import { skimRow } from './skim.js'

/** A line that is too long to be held gives an event with no `data`. */
function eventOf(line: Line, isWanted: (type: string) => boolean): Event | undefined {
  const row = skimRow(line) ?? (line.clipped ? rowOfClipped(line) : undefined)
  if (row && !isWanted(row.type)) return undefined
  if (line.clipped) return row && { type: row.type, seq: row.firstSeq }
  const event = parseEvent(line)
  return event && isWanted(event.type) ? event : undefined
}

/** The events in the text of a log's body. Lines that hold none are passed over. */
export async function* eventsIn(text: Chunks, isWanted: (type: string) => boolean = () => true): AsyncGenerator<Event> {
  const found: Event[] = []
  const lines = new LineSplitter((line) => {
    const event = eventOf(line, isWanted)
    if (event) found.push(event)
  })
  for await (const chunk of text) {
    lines.push(chunk)
    yield* found.splice(0)
  }
}
