// What DSH demands of an event, given those before it. Each rule keeps only what is still open.
import { field, listIn } from '../../system/json.js'
import type { Event } from '../log/rows.js'
import { typeOf } from './check-shape.js'
import type { Reader, RuleName } from './reader.js'

/** Gets every event of a log in turn, and names the rule that one breaks. */
export type Rule = (event: Event) => RuleName | undefined

function unless(isKept: boolean, rule: RuleName): RuleName | undefined {
  return isKept ? undefined : rule
}

/** Turns count up from 1, and so do the steps of each. What belongs to a step lies within it and names it. */
export function turnsAndSteps({ header }: Reader): Rule {
  let turn = 0
  let step = 0
  let inside: 'nothing' | 'turn' | 'step' = 'nothing'
  let previous: Event | undefined

  // Before v4, DSH sometimes began a turn for a queued prompt without ending the last.
  const isRestart = (): boolean =>
    header.version < 4 &&
    inside === 'turn' &&
    previous?.type === 'agent/inbox/spliced' &&
    previous.data?.target === 'next-turn' &&
    listIn(previous.data.inserted).length > 0

  function advance({ type, data, surfaceOp }: Event): boolean {
    const isOfOpenStep = inside === 'step' && data?.turn === turn && data.step === step
    const isBetweenSteps = inside === 'turn' && data?.turn === turn
    switch (type) {
      case 'turn/start': {
        const isFree = inside === 'nothing' || isRestart()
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
      case 'system/message':
      case 'developer/message':
      case 'assistant/message':
      case 'assistant/attempt':
      case 'assistant/chunk':
      case 'text-chunks':
      case 'reasoning-chunks':
      case 'tool-call-chunks':
      case 'tool/call':
        return isOfOpenStep
      case 'request/header':
      case 'request/context':
        return inside !== 'nothing'
      default:
        return true
    }
  }

  return (event) => {
    const isInOrder = advance(event)
    previous = event
    return unless(isInOrder, 'out-of-order')
  }
}

/** The model asks for a call, the call is logged as it was asked for, and its result comes within the step. */
export function toolCalls(): Rule {
  const open = new Map<unknown, { asked: unknown; isStarted: boolean }>()

  function advance({ type, data, surfaceOp }: Event): boolean {
    if (type === 'step/end') return open.size === 0
    if (type === 'assistant/message') {
      for (const asked of listIn(field(data?.message, 'content'))) {
        if (field(asked, 'type') !== 'tool-call') continue
        if (open.has(field(asked, 'id'))) return false
        open.set(field(asked, 'id'), { asked, isStarted: false })
      }
    }
    if (type === 'tool/call') {
      const call = open.get(data?.callId)
      if (!call || call.isStarted) return false
      call.isStarted = true
      return field(call.asked, 'name') === data?.name && field(call.asked, 'arguments') === data?.arguments
    }
    if (type === 'tool/result' && surfaceOp === 'append') {
      const id = field(field(data?.message, 'source'), 'callId')
      const call = open.get(id)
      open.delete(id)
      return call !== undefined && (call.isStarted || field(data?.error, 'code') === 'TOOL_NOT_STARTED')
    }
    return true
  }

  return (event) => unless(advance(event), 'unpaired-tool-call')
}

/** The system's message comes first. An upgrade makes one up at the first step, so no message may precede that. */
export function systemMessageFirst(reader: Reader): Rule {
  const isUpgrade = reader.name === 'upgrade'
  let hasHead = false
  return (event) => {
    hasHead ||= event.type === (isUpgrade ? 'step/start' : 'system/message')
    if (hasHead || !typeOf(event, reader)?.isMessage) return undefined
    return isUpgrade ? 'message-before-step' : 'no-system-message'
  }
}

/** A title cites the user's prompts, unless the user gave it. This keeps one number for each prompt. */
export function titleSources(): Rule {
  const prompts = new Set<unknown>()
  return ({ type, seq, data }) => {
    const isByUser = field(data?.source, 'kind') === 'user'
    if (type === 'user/message' && isByUser) prompts.add(seq)
    if (type !== 'session/title' && type !== 'session/title-llm-request') return undefined
    const cited = listIn(data?.messageSeqs)
    const isSound = isByUser ? cited.length === 0 : cited.length > 0 && cited.every((each) => prompts.has(each))
    return unless(isSound, 'bad-citation')
  }
}

/** A message that cites events cites earlier ones. Only a reply of v0 or v1 may give an empty list. */
export function earlierSources(): Rule {
  return ({ type, seq = 0, sourceEventSeqs }) => {
    if (!Array.isArray(sourceEventSeqs)) return undefined
    const isGiven = sourceEventSeqs.length > 0 || type === 'assistant/message'
    const isEarlier = (cited: number | number[]): boolean =>
      Array.isArray(cited) ? cited.every(isEarlier) : cited < seq
    return unless(isGiven && sourceEventSeqs.every(isEarlier), 'bad-citation')
  }
}

/** A receipt of the log's own format names its session and an earlier event. A fork has its source's too. */
export function receipts({ header }: Reader): Rule {
  return ({ type, seq = 0, data }) => {
    if (type !== 'session-log-deepseek/delivery-accepted') return undefined
    if ((data?.sessionFormatVersion ?? 0) !== header.version) return undefined
    const { sessionId, throughSeq } = data ?? {}
    const mayBeInherited = typeof sessionId === 'string' && header.parentSession !== undefined && isFork(header)
    const isEarlier = typeof throughSeq === 'number' && throughSeq < seq
    return unless(isEarlier && (sessionId === header.id || mayBeInherited), 'bad-citation')
  }
}

function isFork({ isSeeded, seedLength }: Reader['header']): boolean {
  return isSeeded ?? seedLength !== undefined
}

/** Prompts wait in two queues, and none is taken from a queue that does not hold it. */
export function promptQueues({ name, header }: Reader): Rule {
  const lengths = new Map<unknown, number>([
    ['next-turn', 0],
    ['next-step', 0],
  ])
  // 0.1 replays only the events that are the session's own.
  const firstSeq = name === '0.1' ? (header.seedLength ?? 0) : 0
  return ({ type, seq = 0, data }) => {
    if (type !== 'agent/inbox/spliced' || seq < firstSeq) return undefined
    const { target, start, inserted } = data ?? {}
    const removed = data?.removedCount ?? 0
    const length = lengths.get(target)
    const isSplice = typeof start === 'number' && typeof removed === 'number' && Array.isArray(inserted)
    if (length === undefined || !isSplice || start + removed > length) return 'bad-queue'
    lengths.set(target, length - removed + inserted.length)
    return undefined
  }
}
