// What is wrong with one event, taken alone.
import type * as z from 'zod/mini'
import { field, fits } from '../../system/json.js'
import type { Event } from '../log/rows.js'
import { EVENT_TYPES, type EventType } from './event-types.js'
import type { FormatReader, Refusal } from './reader.js'
import { messageEnvelopeBeforeV3, messageEnvelopeFromV3, openEnvelope, plainEnvelope, SOURCES } from './shapes.js'

type Path = PropertyKey[]

export interface ShapeFault {
  rule: Refusal['rule']
  /** Within the event. */
  path: Path
}

const SOUND: ShapeFault[] = []

/** Undefined if the type is not one of the log's format. */
export function typeOf({ type }: Event, { header: { version } }: FormatReader): EventType | undefined {
  const known = EVENT_TYPES.get(type)
  return known && version >= (known.from ?? 0) && version <= (known.until ?? Infinity) ? known : undefined
}

function envelopeOf(type: EventType | undefined, { name, header }: FormatReader): z.ZodMiniType {
  if (!type) return name === '0.1' ? plainEnvelope : openEnvelope
  if (!type.isMessage) return plainEnvelope
  return header.version < 3 ? messageEnvelopeBeforeV3 : messageEnvelopeFromV3
}

function dataOf(type: EventType | undefined, { name, header }: FormatReader): z.ZodMiniType | undefined {
  if (name === 'upgrade') return type?.upgrade
  if (name === '0.1') return type?.v0 ?? type?.running
  return header.version === 4 ? (type?.v4 ?? type?.running) : undefined
}

export function valueAt(top: unknown, path: Path): unknown {
  return path.reduce((value, key) => field(value, key), top)
}

function ruleOf(event: Event, path: Path, { name }: FormatReader): Refusal['rule'] {
  const value = valueAt(event, path)
  const [holder, key] = path.slice(-2)
  if (name !== 'upgrade') return 'bad-member'
  if (event.type === 'subagent/descriptor' && key === 'version' && value === 2) return 'old-descriptor'
  const isKind = holder === 'source' && key === 'kind' && typeof value === 'string'
  return isKind && event.type !== 'session/title' && !Object.hasOwn(SOURCES, value) ? 'unknown-source' : 'bad-member'
}

function faultsIn(event: Event, base: Path, schema: z.ZodMiniType | undefined, reader: FormatReader): ShapeFault[] {
  const value = valueAt(event, base)
  if (!schema || fits(schema, value)) return SOUND
  return (schema.safeParse(value).error?.issues ?? []).flatMap((issue): ShapeFault[] => {
    const path = [...base, ...issue.path]
    if (issue.code !== 'unrecognized_keys') return [{ rule: ruleOf(event, path, reader), path }]
    return issue.keys.map((key) => ({ rule: 'extra-member', path: [...path, key] }))
  })
}

export function shapeFaultsOf(event: Event, reader: FormatReader): ShapeFault[] {
  const type = typeOf(event, reader)
  const isPassedOver = event.ignorable === true && reader.name !== 'upgrade'
  if (!type && !isPassedOver) return [{ rule: 'unknown-event', path: [] }]
  const outer = faultsIn(event, [], type?.row ?? envelopeOf(type, reader), reader)
  const inner = faultsIn(event, ['data'], dataOf(type, reader), reader)
  return outer.length === 0 ? inner : [...outer, ...inner]
}
