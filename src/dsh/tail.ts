// Tells work from the housekeeping that DSH appends to a log that is merely opened.
import { DIRECTORY_EVENTS, type LogFacts } from './facts.js'
import type { Line } from './lines.js'
import { type LogCopy, readBodyFacts } from './log-copy.js'
import { type Event, parseEvent, type Row } from './rows.js'

const ALWAYS_HOUSEKEEPING = new Set<string>(['session/end-seed', ...DIRECTORY_EVENTS])
const PERMISSION_KEYS = new Map([
  ['permission/preset', 'preset'],
  ['sandbox/mode', 'mode'],
  ['approval/policy', 'policy'],
])

/** The end of a log, from some event on. */
export interface Tail {
  /** Of the whole log. */
  facts: LogFacts
  firstSeq?: number
  /** Whether it holds anything but housekeeping, permissions and a rename. */
  work: boolean
  turns: number
  /** The title that the user gave last. */
  rename?: string
  /** Each permission setting that the tail makes, by event type. */
  permissions: Map<string, unknown>
  permissionsBefore: Map<string, unknown>
}

function field(value: unknown, key: string): unknown {
  return (value as Record<string, unknown> | null | undefined)?.[key]
}

export function isInterruptedEnd(event: Event | undefined): boolean {
  return event?.type === 'turn/end' && field(event.data?.reason, 'kind') === 'interrupted'
}

/** The events that DSH makes up to close a turn after a crash; `step/end` is one only before such a `turn/end`. */
function isCloser(event: Event | undefined): boolean {
  const { type, data } = event ?? {}
  if (type === 'tool/result') return String(field(data?.message, 'id')).startsWith('interrupted-tool-result-')
  if (type === 'agent/inbox/spliced') return data?.outcome === 'canceled' && field(data.inserted, 'length') === 0
  return isInterruptedEnd(event)
}

export async function readTail(log: LogCopy, isInTail: (row: Row, line: Line) => boolean): Promise<Tail> {
  const tail: Omit<Tail, 'facts'> = { work: false, turns: 0, permissions: new Map(), permissionsBefore: new Map() }
  let afterStepEnd = false

  const onRow = (row: Row, line: Line): void => {
    const inTail = tail.firstSeq !== undefined || isInTail(row, line)
    const permissionKey = PERMISSION_KEYS.get(row.type)
    if (permissionKey)
      (inTail ? tail.permissions : tail.permissionsBefore).set(row.type, parseEvent(line)?.data?.[permissionKey])
    if (!inTail) return

    tail.firstSeq ??= row.firstSeq
    if (afterStepEnd && !tail.work) tail.work = !isInterruptedEnd(parseEvent(line))
    afterStepEnd = row.type === 'step/end'
    if (row.type === 'turn/start') tail.turns++
    if (row.type === 'session/title') {
      const { title, source } = parseEvent(line)?.data ?? {}
      const isGenerated = ['provider', 'fallback'].includes(String(field(source, 'kind')))
      if (typeof title === 'string' && !isGenerated) tail.rename = title
    } else if (!permissionKey && !afterStepEnd && !ALWAYS_HOUSEKEEPING.has(row.type))
      tail.work ||= !isCloser(parseEvent(line))
  }

  const facts = await readBodyFacts(log, { onRow })
  return { ...tail, facts, work: tail.work || afterStepEnd }
}

/** Whether letting `other` win would lose something of this tail. */
export function hasWork(tail: Tail, other: Tail): boolean {
  const winning = new Map([...other.permissionsBefore, ...other.permissions])
  return tail.work || [...tail.permissions].some(([type, setting]) => winning.get(type) !== setting)
}
