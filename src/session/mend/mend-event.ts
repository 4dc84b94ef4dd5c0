// The mends that change one event and leave its number.
import { type ShapeFault, shapeFaultsOf, valueAt } from '../../dsh/events/check-shape.js'
import { citedChunks } from '../../dsh/events/cited-chunks.js'
import { isEarlyForm } from '../../dsh/events/early-forms.js'
import { type FindImage, wrongReferences } from '../../dsh/events/images.js'
import type { Reader } from '../../dsh/events/reader.js'
import type { Event } from '../../dsh/log/rows.js'
import type { Events } from './rewrite-events.js'

export interface EventMends {
  findImage?: FindImage
  /** Whether DSH may be told to pass over events of this type, which it does not know. By default, none. */
  mayIgnore?: (type: string) => boolean
}

/** An event that does nothing. It must not be a `feedback/record`, which makes DSH upload the log. */
function filler({ seq, time }: Event): Event {
  return { type: 'agent/inbox/spliced', seq, time, data: { target: 'next-turn', start: 0, inserted: [] } }
}

function withKnownType(event: Event, { name }: Reader, { mayIgnore }: EventMends): Event {
  if (isEarlyForm(event)) return event
  // No plugin can make an upgrade accept its events, so there is nothing to choose.
  if (name === 'upgrade') return filler(event)
  return mayIgnore?.(event.type) ? { ...event, ignorable: true } : event
}

function mendMember(event: Event, { rule, path }: ShapeFault): void {
  const holder = valueAt(event, path.slice(0, -1)) as Record<PropertyKey, unknown>
  if (rule === 'old-descriptor') holder.version = 3
  if (rule === 'extra-member') delete holder[path.at(-1) ?? '']
  if (rule === 'unknown-source') {
    const message = valueAt(event, path.slice(0, -2)) as Record<string, unknown>
    message.source = { kind: 'plugin', plugin: typeof holder.plugin === 'string' ? holder.plugin : holder.kind }
  }
}

export async function* withMendedEvents(events: Events, reader: Reader, mends: EventMends): Events {
  const chunks = reader.name === 'upgrade' && reader.header.version < 2 ? citedChunks() : undefined
  for await (const event of events) {
    if (mends.findImage)
      for (const { reference, image } of wrongReferences(event, mends.findImage)) Object.assign(reference, image)
    const faults = shapeFaultsOf(event, reader)
    if (faults[0]?.rule === 'unknown-event') {
      yield withKnownType(event, reader, mends)
      continue
    }
    for (const fault of faults) mendMember(event, fault)
    // With an empty list, an upgrade keeps the reply as it is, and its chunks as a try that came to nothing.
    if (chunks?.types.includes(event.type) && !chunks.accepts(event)) event.sourceEventSeqs = []
    yield event
  }
}
