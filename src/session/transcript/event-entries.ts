// What each type of event adds to a transcript.
import type { Event } from '../../dsh/log/rows.js'
import { MAX_TIME } from '../../system/dates.js'
import { attempt } from '../../system/errors.js'
import { field, listIn } from '../../system/json.js'
import type { Entry, EntryKind, Part } from './entry.js'
import { streamedBlocks } from './stream.js'

/** The forms of a message that tell the agent something new. The others are instructions and snapshots. */
const NOTICE_FORMS: unknown[] = ['notice', 'relay']
const NOTICE_SOURCES: unknown[] = ['goal', 'team-message', 'webhook']
/** Deeper arguments are shown as JSON. */
const MAX_ARGUMENT_DEPTH = 8

function stringIn(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

function partsOfBlock(block: unknown): Part[] {
  const type = field(block, 'type')
  if (type === 'tool-result') return partsIn(field(block, 'content'))
  if (type === 'text') return partsIn(stringIn(field(block, 'text')))
  if (type !== 'image' && type !== 'file') return []
  const attachment = field(block, 'attachment')
  const sha256 = /^sha256:([0-9a-f]{64})$/.exec(stringIn(field(attachment, 'attachmentId')) ?? '')?.[1]
  return sha256 ? [{ type, sha256, name: stringIn(field(attachment, 'name')) ?? null }] : []
}

/** Of a list of blocks, or of a text. */
function partsIn(content: unknown): Part[] {
  if (typeof content !== 'string') return listIn(content).flatMap(partsOfBlock)
  return content.trim() === '' ? [] : [{ type: 'text', text: content }]
}

function timeOf(event: Event): number | null {
  const time = event.time ?? field(event, 'time0')
  return typeof time === 'number' && Math.abs(time) <= MAX_TIME ? time : null
}

/** None if the content is empty. */
function entryOf(kind: EntryKind, event: Event, content: unknown, details?: Partial<Entry>): Entry[] {
  const parts = partsIn(content)
  return parts.length > 0 ? [{ kind, time: timeOf(event), parts, ...details }] : []
}

/** The first builds of DSH did not wrap a message. */
function messageIn({ data }: Event): unknown {
  return data?.message ?? data
}

function userMessage(event: Event): Entry[] {
  const message = messageIn(event)
  const source = field(message, 'source')
  const kind = field(source, 'kind') ?? 'user'
  if (kind === 'user') return entryOf('prompt', event, field(message, 'content'))
  const isNotice = NOTICE_FORMS.includes(field(source, 'form')) || NOTICE_SOURCES.includes(kind)
  return isNotice ? entryOf('notice', event, field(message, 'content')) : []
}

/** Its tool calls are left to the events that start them. */
function replyOf(event: Event, blocks: unknown[], isUnfinished: boolean): Entry[] {
  const thoughts = blocks.filter((block) => field(block, 'type') === 'reasoning')
  return [
    ...thoughts.flatMap((block) => entryOf('reasoning', event, stringIn(field(block, 'text')))),
    ...entryOf('reply', event, blocks, isUnfinished ? { status: 'unfinished' } : {}),
  ]
}

/** Of a stream that no message followed. */
export function unfinishedReply(events: Event[]): Entry[] {
  return events[0] ? replyOf(events[0], streamedBlocks(events), true) : []
}

/** Compaction puts a shortened copy in the place of a message, and the transcript has the message already. */
function isReplacement({ surfaceOp }: Event): boolean {
  return field(surfaceOp, 'op') === 'replace'
}

function assistantMessage(event: Event): Entry[] {
  return replyOf(event, listIn(field(messageIn(event), 'content')), event.data?.interrupted === true)
}

function argumentsIn(value: unknown, path: string[]): NonNullable<Entry['arguments']> {
  const isBranch = typeof value === 'object' && value !== null && path.length < MAX_ARGUMENT_DEPTH
  if (isBranch) return Object.entries(value).flatMap(([key, inner]) => argumentsIn(inner, [...path, key]))
  return value === undefined ? [] : [{ name: path.join('.'), text: stringIn(value) ?? JSON.stringify(value) }]
}

function toolCall(event: Event): Entry[] {
  const given = event.data?.arguments
  const parsed = typeof given === 'string' ? attempt((): unknown => JSON.parse(given)) : undefined
  const tool = stringIn(event.data?.name)
  return [{ kind: 'tool-call', time: timeOf(event), parts: [], tool, arguments: argumentsIn(parsed ?? given, []) }]
}

function toolResult(event: Event): Entry[] {
  if (isReplacement(event)) return []
  const message = messageIn(event)
  const content = field(message, 'content')
  const hasFailed = [message, ...listIn(content)].some((each) => field(each, 'isError') === true)
  return entryOf('tool-result', event, content, hasFailed ? { status: 'failed' } : {})
}

/** A call that the agent's own program made. */
function dispatch(event: Event): Entry[] {
  return [...toolCall(event), ...toolResult(event)]
}

function command(event: Event): Entry[] {
  const words = `/${stringIn(event.data?.name) ?? ''} ${stringIn(event.data?.args)?.trim() ?? ''}`
  return entryOf('command', event, words.trimEnd())
}

function failure(event: Event): Entry[] {
  const reason = event.data?.reason
  if (field(reason, 'kind') !== 'error') return []
  return entryOf(
    'failure',
    event,
    stringIn(field(field(reason, 'error') ?? field(reason, 'failure') ?? reason, 'message')),
  )
}

function summary(event: Event): Entry[] {
  return entryOf('summary', event, event.data?.summary)
}

type EntryReader = (event: Event) => Entry[]

export const CONVERSATION_EVENTS = new Map<string, EntryReader>([
  ['session/title', (event) => entryOf('title', event, stringIn(event.data?.title))],
  ['user/message', userMessage],
  ['steering/message', userMessage],
  ['command/run', command],
  ['assistant/message', assistantMessage],
  ['assistant/attempt', (event) => unfinishedReply([event])],
  ['turn/end', failure],
])

/** These give only workings. */
export const WORKING_EVENTS = new Map<string, EntryReader>([
  ['tool/call', toolCall],
  ['tool/result', toolResult],
  ['tool/code-dispatch', dispatch],
  ['tool/ptc-dispatch', dispatch],
  ['compaction/summary', summary],
  ['compact/summary', summary],
])
