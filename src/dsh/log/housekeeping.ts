// Tells work from what DSH appends to a log with nobody working in it.
import { field } from '../../system/json.js'
import { isDirectoryEvent } from './facts.js'
import type { Event } from './rows.js'

/** What an event means for a merge. A `permission` is work only if it changes something. */
export type Meaning =
  | { kind: 'work' }
  | { kind: 'housekeeping' }
  | { kind: 'rename'; title: string }
  | { kind: 'permission'; setting: unknown }

const WORK: Meaning = { kind: 'work' }
const HOUSEKEEPING: Meaning = { kind: 'housekeeping' }

const ALWAYS_HOUSEKEEPING = new Set([
  'session/end-seed',
  // Whatever a slash command changes is an event of its own, between these two.
  'command/run',
  'command/done',
  'session/title-llm-request',
  'session-log-deepseek/delivery-accepted',
  'subagent/catalog',
  'subagent/model-selection-policy',
])

const PERMISSION_KEYS = new Map([
  ['permission/preset', 'preset'],
  ['sandbox/mode', 'mode'],
  ['approval/policy', 'policy'],
])

/** From this format on, the type of a plugin's record starts with `plugin:`. */
const PLUGIN_PREFIX_VERSION = 4

export function isPermissionEvent(type: string): boolean {
  return PERMISSION_KEYS.has(type)
}

export function isInterruptedEnd(event: Event | undefined): boolean {
  return event?.type === 'turn/end' && field(event.data?.reason, 'kind') === 'interrupted'
}

/** The events that DSH makes up to close a turn after a crash; `step/end` is one only before such a `turn/end`. */
function isCloser(event: Event): boolean {
  if (event.type !== 'tool/result') return isInterruptedEnd(event)
  const id = field(event.data?.message, 'id')
  return typeof id === 'string' && id.startsWith('interrupted-tool-result-')
}

/** DSH empties the queue of prompts when it closes a session, and a repair uses a splice of nothing as a filler. */
function isIdleSplice({ type, data }: Event): boolean {
  if (type !== 'agent/inbox/spliced' || field(data?.inserted, 'length') !== 0) return false
  return data?.outcome === 'canceled' || !data?.removedCount
}

/** Whether it could be among the events that DSH appends when it opens a session that it takes for crashed. */
export function isMadeUpOnOpening(event: Event): boolean {
  return event.type === 'session/end-seed' || event.type === 'step/end' || isCloser(event) || isIdleSplice(event)
}

function isPluginRecord({ type, ignorable }: Event, version: number): boolean {
  return ignorable === true && (version < PLUGIN_PREFIX_VERSION || type.startsWith('plugin:'))
}

function meaningOfTitle({ data }: Event): Meaning {
  const source = field(data?.source, 'kind')
  const isGenerated = source === 'provider' || source === 'fallback'
  return typeof data?.title === 'string' && !isGenerated ? { kind: 'rename', title: data.title } : HOUSEKEEPING
}

/** Whatever is not known to be something else is work, a line that could not be parsed included. */
export function meaningOf(event: Event | undefined, version: number): Meaning {
  if (!event) return WORK
  const { type, data } = event
  const permissionKey = PERMISSION_KEYS.get(type)
  if (permissionKey) return { kind: 'permission', setting: data?.[permissionKey] }
  if (type === 'session/title') return meaningOfTitle(event)
  if (ALWAYS_HOUSEKEEPING.has(type) || isDirectoryEvent(type)) return HOUSEKEEPING
  return isCloser(event) || isIdleSplice(event) || isPluginRecord(event, version) ? HOUSEKEEPING : WORK
}
