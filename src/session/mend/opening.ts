// Gives a conversation the start that 0.2 demands: a step, and in it the system's message, before any other message.
import { typeOf } from '../../dsh/events/check-shape.js'
import { headOf } from '../../dsh/events/order-rules.js'
import type { Reader } from '../../dsh/events/reader.js'
import type { Event } from '../../dsh/log/rows.js'
import { renumbered } from './renumber.js'
import type { Events } from './rewrite-events.js'

/** An empty one, as an upgrade makes. DSH writes the real prompt at the next turn. */
function systemMessage({ header }: Reader, step: Event, time: number | undefined): Event {
  const source =
    header.version < 4 ? { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' } : { kind: 'system-prompt' }
  const message = { id: `first-system-message-${header.id}`, role: 'system', source, content: [] }
  const data = { turn: step.data?.turn, step: step.data?.step, message }
  return { type: 'system/message', seq: -1, time, data, surfaceOp: 'append' }
}

function isOpener({ type }: Event): boolean {
  return type === 'turn/start' || type === 'step/start'
}

/** `held` runs from the first message to where a step is open. Returns them in their new order, and the new numbers. */
function reorder(held: Event[], step: Event, reader: Reader): { events: Event[]; seqOf: (old: number) => number } {
  const { seq: firstSeq = 0, time } = held[0] ?? {}
  const added = reader.name === 'upgrade' ? [] : [systemMessage(reader, step, time)]
  const events = [...held.filter(isOpener), ...added, ...held.filter((event) => !isOpener(event))]
  const moved = new Map(events.map(({ seq }, at) => [seq, firstSeq + at]))
  return { events, seqOf: (old) => moved.get(old) ?? (old < firstSeq ? old : old + added.length) }
}

/** It holds back events of one turn at most. If the first message's turn has no step, nothing changes. */
export async function* withOpening(events: Events, reader: Reader): Events {
  const head = headOf(reader)
  const held: Event[] = []
  let step: Event | undefined
  let seqOf: ((old: number) => number) | undefined
  let isSettled = reader.name === '0.1'
  for await (const event of events) {
    if (event.type === 'step/start') step = event
    if (event.type === 'step/end') step = undefined
    isSettled ||= held.length === 0 ? event.type === head : event.type === 'turn/end'
    if (isSettled || (held.length === 0 && !typeOf(event, reader)?.isMessage)) {
      yield* held.splice(0)
      yield seqOf ? renumbered(event, seqOf) : event
      continue
    }
    held.push(event)
    if (!step) continue
    const reordered = reorder(held.splice(0), step, reader)
    for (const each of reordered.events) yield renumbered(each, reordered.seqOf)
    seqOf = reordered.seqOf
    isSettled = true
  }
  yield* held
}
