// Masks every text in events, and leaves DSH's own words: a password may well be "assistant123".
import { EVENT_TYPES } from '../../dsh/events/event-types.js'
import { isTerm } from '../../dsh/events/terms.js'
import type { Event } from '../../dsh/log/rows.js'
import type { Masker } from '../../secrets/masker.js'

const ATTACHMENT_ID = /^sha256:[0-9a-f]{64}$/
const PLAIN_KEY = /^[a-z]+(?:[A-Z][a-z]+)*$/
/** Tools fill these as they like, so a key in them may be a secret too. */
const FREE_MEMBERS = new Set(['meta', 'arguments'])

/** `holder[key]` is left as it is if `isDone` says so. */
type IsDone = (holder: object, key: string) => boolean

export function maskedEvents(events: Event[], masker: Masker, isDone: IsDone): Event[] {
  const maskedMember = (holder: object, key: string, value: unknown, hasFreeKeys: boolean): unknown => {
    if (typeof value !== 'string') return masked(value, hasFreeKeys || FREE_MEMBERS.has(key))
    const isAttachmentId = key === 'attachmentId' && ATTACHMENT_ID.test(value)
    return isDone(holder, key) || isTerm(key, value) || isAttachmentId ? value : masker.mask(value)
  }

  const masked = (value: unknown, hasFreeKeys: boolean): unknown => {
    if (typeof value !== 'object' || value === null) return value
    if (Array.isArray(value)) return value.map((item, at) => maskedMember(value, String(at), item, hasFreeKeys))
    const members = Object.entries(value).map(([key, member]) => [
      PLAIN_KEY.test(key) && !hasFreeKeys ? key : masker.mask(key),
      maskedMember(value, key, member, hasFreeKeys),
    ])
    return Object.fromEntries(members)
  }

  return events.map((event) => {
    if (EVENT_TYPES.has(event.type)) return masked(event, false) as Event
    const envelope = masked({ ...event, data: null }, false) as Event
    return { ...envelope, data: masked(event.data, true) } as Event
  })
}
