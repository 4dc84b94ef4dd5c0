// A reply as the model streamed it: rows of their own in v0 and v1, and a list inside one event from v2 on.
import type { Event } from '../../dsh/log/rows.js'
import { field, listIn } from '../../system/json.js'

type BlockType = 'text' | 'reasoning' | 'tool-call'

/** A few characters of a block, and where the event holds them. */
export interface Delta {
  type: BlockType
  index: unknown
  text: string
  holder: object
  key: string | number
}

const SINGLE = new Map<unknown, { type: BlockType; key: string }>([
  ['text-delta', { type: 'text', key: 'text' }],
  ['reasoning-delta', { type: 'reasoning', key: 'text' }],
  ['tool-call-delta', { type: 'tool-call', key: 'argumentsDelta' }],
])
const PACKED = new Map<unknown, { type: BlockType; key: string }>([
  ['text-chunks', { type: 'text', key: 'texts' }],
  ['reasoning-chunks', { type: 'reasoning', key: 'texts' }],
  ['tool-call-chunks', { type: 'tool-call', key: 'args' }],
])
const STREAM_ENDS = new Set(['assistant/message', 'step/start', 'step/end', 'turn/end', 'llm/retry'])

export function isStreamRow(type: string): boolean {
  return type === 'assistant/chunk' || PACKED.has(type)
}

/** Whether the rows after an event of this type belong to another try at a reply. */
export function endsStream(type: string): boolean {
  return STREAM_ENDS.has(type)
}

function deltaAt(holder: unknown, key: string | number, type: BlockType, index: unknown): Delta[] {
  const text = field(holder, key)
  return typeof text === 'string' ? [{ type, index, text, holder: holder as object, key }] : []
}

function deltasOfRecord(recordType: unknown, record: unknown): Delta[] {
  const packed = PACKED.get(recordType)
  if (packed) {
    const texts = listIn(field(record, packed.key))
    return texts.flatMap((_, at) => deltaAt(texts, at, packed.type, field(record, 'index')))
  }
  const chunk = field(record, 'chunk')
  const single = SINGLE.get(field(chunk, 'type'))
  return single ? deltaAt(chunk, single.key, single.type, field(chunk, 'index')) : []
}

function deltasOf({ type, data }: Event): Delta[] {
  if (isStreamRow(type)) return deltasOfRecord(type, data)
  return listIn(data?.stream).flatMap((record) => deltasOfRecord(field(record, 'type'), record))
}

export interface StreamedBlock {
  type: BlockType
  text: string
  deltas: Delta[]
}

/** The events must be of one try at a reply. */
export function streamedBlocks(events: Event[]): StreamedBlock[] {
  const byBlock = Map.groupBy(events.flatMap(deltasOf), ({ type, index }) => `${type} ${String(index)}`)
  return [...byBlock.values()].map((deltas) => ({
    type: deltas[0]?.type ?? 'text',
    text: deltas.map(({ text }) => text).join(''),
    deltas,
  }))
}
