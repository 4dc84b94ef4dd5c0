// A log and its mended copy differ in their text, and are the same work. Their normal forms are equal.
import type { DshVersion } from '../../dsh/dsh-version.js'
import { imageReferencesOf } from '../../dsh/events/images.js'
import { readerOf } from '../../dsh/events/reader.js'
import type { Log } from '../../dsh/log/log.js'
import { withMendedEvents } from './mend-event.js'
import { withOpening } from './opening.js'
import { type Events, rewriteEvents } from './rewrite-events.js'

/** The DSH for which a log of this version is mended in place. */
export function dshMendedFor({ version }: Log): DshVersion {
  return version === 0 ? '0.1' : '0.2'
}

/** Leaves out what the mends take from outside the log: the user's choice, an image, or a subagent's own log. */
async function* withoutOutsideFacts(events: Events): Events {
  const blankImage = { mediaType: undefined, bytes: undefined, width: undefined, height: undefined }
  for await (const event of events) {
    for (const reference of imageReferencesOf(event)) Object.assign(reference ?? {}, blankImage)
    const data = event.type === 'subagent/catalog' ? { childId: event.data?.childId } : event.data
    yield { ...event, data, ignorable: undefined }
  }
}

/** For comparing only. Undefined if the log is damaged. */
export function normalFormOf(log: Log): Promise<Log | undefined> {
  const reader = readerOf(dshMendedFor(log), log.header)
  const normalise = (events: Events): Events =>
    withoutOutsideFacts(withOpening(withMendedEvents(events, reader, {}), reader))
  return rewriteEvents(log, normalise, { compressed: false })
}
