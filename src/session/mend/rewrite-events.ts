// Makes a log out of the events of another. Every line is parsed and encoded again, so this is for repairs only.
import type { Header } from '../../dsh/log/header.js'
import { type Line, LineSplitter } from '../../dsh/log/lines.js'
import { type Log, makeLog } from '../../dsh/log/log.js'
import { type Event, parseEvent } from '../../dsh/log/rows.js'
import { decodeFrames } from '../../frames/decode.js'
import { jsonBytes } from '../../system/json.js'
import { encodeLines } from '../patch.js'

export type Events = AsyncIterable<Event>

/** A log with bytes that hold no event is not rewritten, because those would be lost. */
class NotAllEvents extends Error {}

async function* wholeText(log: Log): AsyncGenerator<Buffer> {
  if (!log.compressed) {
    yield* log.body()
    return
  }
  for await (const decoded of decodeFrames(log.body())) {
    if (decoded.fault) throw new NotAllEvents()
    yield decoded.text
  }
}

/** Unlike `Log.events`, this holds a line of any length, and passes over nothing. */
async function* allEvents(log: Log): Events {
  const found: Event[] = []
  const longParts: Buffer[] = []
  function take(line: Line): void {
    const bytes = line.clipped ? Buffer.concat(longParts.splice(0)) : undefined
    const event = parseEvent(bytes ? { ...line, bytes, start: 0, end: bytes.length } : line)
    if (!event) throw new NotAllEvents()
    found.push(event)
  }
  const lines = new LineSplitter(take, (part) => longParts.push(part))
  for await (const chunk of wholeText(log)) {
    lines.push(chunk)
    yield* found.splice(0)
  }
}

async function* linesOf(events: Events): AsyncGenerator<Buffer> {
  for await (const event of events) yield jsonBytes(event)
}

/** Undefined if the log is damaged. `change` runs each time the result is read, and must give the same each time. */
export async function rewriteEvents(
  log: Log,
  change: (events: Events) => Events,
  { header = log.header, compressed = log.compressed }: { header?: Header; compressed?: boolean } = {},
): Promise<Log | undefined> {
  try {
    return await makeLog(log.path, header, compressed, () => encodeLines(linesOf(change(allEvents(log))), compressed))
  } catch (error) {
    if (error instanceof NotAllEvents) return undefined
    throw error
  }
}
