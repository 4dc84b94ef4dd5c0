// What DSH demands of an event, given those before it. Each rule keeps only what is still open.
import { field, listIn } from '../../system/json.js'
import { isFork } from '../log/header.js'
import type { Event } from '../log/rows.js'
import { CHUNK_TYPES, MESSAGE_TYPES } from './event-types.js'
import type { FormatReader, Reader, RuleName } from './reader.js'

export interface Rule {
  name: RuleName
  /** The types of event that concern it. */
  types: string[]
  /** Gets each event of those types, in the log's order. */
  accepts: (event: Event) => boolean
}

const SPLICE = 'agent/inbox/spliced'
const EDGES = ['turn/start', 'turn/end', 'step/start', 'step/end']
const OF_A_TURN = ['request/header', 'request/context']
const OF_A_STEP = [
  'system/message',
  'developer/message',
  'assistant/message',
  'assistant/attempt',
  'tool/call',
  'tool/result',
  ...CHUNK_TYPES,
]

/** Turns count up from 1, and so do the steps of each. What belongs to a step lies within it and names it. */
export function turnsAndSteps({ header }: Reader): Rule {
  let turn = 0
  let step = 0
  let inside: 'nothing' | 'turn' | 'step' = 'nothing'
  let lastQueuedAt: number | undefined

  function accepts({ type, seq = 0, data, surfaceOp }: Event): boolean {
    const isOfOpenStep = inside === 'step' && data?.turn === turn && data.step === step
    const isBetweenSteps = inside === 'turn' && data?.turn === turn
    switch (type) {
      case SPLICE:
        if (data?.target === 'next-turn' && listIn(data.inserted).length > 0) lastQueuedAt = seq
        return true
      case 'turn/start': {
        // Before v4, DSH sometimes began a turn for a queued prompt without ending the last.
        const isRestart = header.version < 4 && inside === 'turn' && lastQueuedAt === seq - 1
        const isFree = inside === 'nothing' || isRestart
        inside = 'turn'
        turn++
        step = 0
        return isFree && data?.turn === turn
      }
      case 'turn/end':
        inside = 'nothing'
        return isBetweenSteps
      case 'step/start':
        inside = 'step'
        step++
        return isBetweenSteps && data?.step === step
      case 'step/end':
        inside = 'turn'
        return isOfOpenStep
      case 'tool/result':
        return surfaceOp === 'append' ? isOfOpenStep : inside !== 'nothing'
      default:
        return OF_A_TURN.includes(type) ? inside !== 'nothing' : isOfOpenStep
    }
  }

  return { name: 'out-of-order', types: [SPLICE, ...EDGES, ...OF_A_TURN, ...OF_A_STEP], accepts }
}

/** The model asks for a call, the call is logged as it was asked for, and its result comes within the step. */
export function toolCalls(): Rule {
  const open = new Map<unknown, { asked: unknown; isStarted: boolean }>()

  function acceptsRequests(content: unknown): boolean {
    for (const asked of listIn(content)) {
      if (field(asked, 'type') !== 'tool-call') continue
      if (open.has(field(asked, 'id'))) return false
      open.set(field(asked, 'id'), { asked, isStarted: false })
    }
    return true
  }

  function acceptsStart({ data }: Event): boolean {
    const call = open.get(data?.callId)
    if (!call || call.isStarted) return false
    call.isStarted = true
    return field(call.asked, 'name') === data?.name && field(call.asked, 'arguments') === data?.arguments
  }

  function acceptsResult({ data }: Event): boolean {
    const id = field(field(data?.message, 'source'), 'callId')
    const call = open.get(id)
    open.delete(id)
    return call !== undefined && (call.isStarted || field(data?.error, 'code') === 'TOOL_NOT_STARTED')
  }

  function accepts(event: Event): boolean {
    if (event.type === 'assistant/message') return acceptsRequests(field(event.data?.message, 'content'))
    if (event.type === 'tool/call') return acceptsStart(event)
    if (event.type === 'tool/result') return event.surfaceOp !== 'append' || acceptsResult(event)
    return open.size === 0
  }

  return { name: 'unpaired-tool-call', types: ['assistant/message', 'tool/call', 'tool/result', 'step/end'], accepts }
}

/** The event that no other message may precede. An upgrade makes the system's message up, at the first step. */
export function headOf({ name }: FormatReader): string {
  return name === 'upgrade' ? 'step/start' : 'system/message'
}

export function systemMessageFirst(reader: Reader): Rule {
  const head = headOf(reader)
  let hasHead = false
  function accepts({ type }: Event): boolean {
    hasHead ||= type === head
    return hasHead
  }
  const name = reader.name === 'upgrade' ? 'message-before-step' : 'no-system-message'
  return { name, types: [head, ...MESSAGE_TYPES], accepts }
}

/** A title cites the user's prompts, unless the user gave it. This keeps one number for each prompt. */
export function titleSources(): Rule {
  const prompts = new Set<unknown>()
  function accepts({ type, seq, data }: Event): boolean {
    const isByUser = field(data?.source, 'kind') === 'user'
    if (type === 'user/message') {
      if (isByUser) prompts.add(seq)
      return true
    }
    const cited = listIn(data?.messageSeqs)
    return isByUser ? cited.length === 0 : cited.length > 0 && cited.every((each) => prompts.has(each))
  }
  return { name: 'bad-citation', types: ['user/message', 'session/title', 'session/title-llm-request'], accepts }
}

/** A message that cites events cites earlier ones. Only a reply of v0 or v1 may give an empty list. */
export function earlierSources(): Rule {
  function accepts({ type, seq = 0, sourceEventSeqs }: Event): boolean {
    if (!Array.isArray(sourceEventSeqs)) return true
    for (const cited of sourceEventSeqs as (number | [number, number])[])
      if ((typeof cited === 'number' ? cited : cited[1]) >= seq) return false
    return sourceEventSeqs.length > 0 || type === 'assistant/message'
  }
  return { name: 'bad-citation', types: MESSAGE_TYPES, accepts }
}

/** A receipt of the log's own format names its session and an earlier event. A fork has its source's too. */
export function receipts({ header }: Reader): Rule {
  function accepts({ seq = 0, data }: Event): boolean {
    const { sessionId, throughSeq, sessionFormatVersion = 0 } = data ?? {}
    if (sessionFormatVersion !== header.version) return true
    const hasSource = isFork(header) && header.parentSession !== undefined
    const isOurs = sessionId === header.id || (typeof sessionId === 'string' && hasSource)
    return isOurs && typeof throughSeq === 'number' && throughSeq < seq
  }
  return { name: 'bad-citation', types: ['session-log-deepseek/delivery-accepted'], accepts }
}

/** Prompts wait in two queues, and none is taken from a queue that does not hold it. */
export function promptQueues({ name, header }: Reader): Rule {
  const lengths = new Map<unknown, number>([
    ['next-turn', 0],
    ['next-step', 0],
  ])
  // 0.1 replays only the events that are the session's own.
  const firstSeq = name === '0.1' ? (header.seedLength ?? 0) : 0
  function accepts({ seq = 0, data }: Event): boolean {
    if (seq < firstSeq) return true
    const { target, start, inserted } = data ?? {}
    const removed = data?.removedCount ?? 0
    const length = lengths.get(target)
    const isSplice = typeof start === 'number' && typeof removed === 'number' && Array.isArray(inserted)
    if (length === undefined || !isSplice || start + removed > length) return false
    lengths.set(target, length - removed + inserted.length)
    return true
  }
  return { name: 'bad-queue', types: [SPLICE], accepts }
}
