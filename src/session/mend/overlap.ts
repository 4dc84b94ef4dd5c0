// A second DSH that opens a session in mid-turn takes the turn for crashed, and appends events that close it. The first
// goes on numbering from where it was, so two events have one `seq`.
import { isMadeUpOnOpening } from '../../dsh/log/housekeeping.js'
import type { Log } from '../../dsh/log/log.js'
import { type Event, rowOfValue } from '../../dsh/log/rows.js'
import { type Events, rewriteEvents } from './rewrite-events.js'

/** More than DSH makes up at one opening. It bounds what is held back. */
const MAX_HELD = 1000

async function* withoutOverlap(events: Events): Events {
  let held: Event[] = []
  let nextSeq = 0
  for await (const event of events) {
    const { firstSeq = nextSeq, lastSeq = nextSeq } = rowOfValue(event) ?? {}
    const isMadeUp = isMadeUpOnOpening(event)
    if (firstSeq < nextSeq) {
      const at = held.findIndex(({ seq }) => seq === firstSeq)
      if (at >= 0) held = held.slice(0, at)
      // Here the live DSH wrote first.
      else if (isMadeUp) continue
    }
    nextSeq = lastSeq + 1
    held.push(event)
    if (!isMadeUp || held.length > MAX_HELD) yield* held.splice(0)
  }
  yield* held
}

/** The log without the made-up events. Undefined unless that leaves it whole. */
export async function dropOverlap(log: Log): Promise<Log | undefined> {
  const mended = await rewriteEvents(log, withoutOverlap)
  return mended && !(await mended.facts()).fault ? mended : undefined
}
