import type { Event } from '../../dsh/log/rows.js'
import { field, listIn } from '../../system/json.js'

type SeqOf = (old: number) => number

/** The members of `data` that hold the numbers of other events, by the event's type. */
const CITING_MEMBERS = new Map([
  ['session/title', ['messageSeqs']],
  ['session/title-llm-request', ['messageSeqs']],
  ['command/done', ['sourceEventSeq']],
  ['compaction/summary', ['shadowedRange', 'shadowedSeqs']],
  ['compaction/prune', ['shadowedRange', 'shadowedSeqs']],
  ['developer/message', ['headerSeq']],
  ['session-log-deepseek/delivery-accepted', ['throughSeq']],
])

/** Every number in the value, at any depth. */
function mapNumbers(value: unknown, seqOf: SeqOf): unknown {
  if (typeof value === 'number') return seqOf(value)
  if (Array.isArray(value)) return value.map((each) => mapNumbers(each, seqOf))
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapNumbers(each, seqOf)]))
}

/** A run that is given by its ends may be no run under the new numbers. */
function spelledOut(cited: unknown, seq: number): unknown[] {
  const [first, last] = listIn(cited)
  const isRun = typeof first === 'number' && typeof last === 'number' && first >= 0 && last < seq
  return isRun ? Array.from({ length: last - first + 1 }, (_, at) => first + at) : [cited]
}

/** Gives the event, and every event that it cites, its new number. The event is changed in place. */
export function renumbered(event: Event, seqOf: SeqOf): Event {
  const { seq, data, sourceEventSeqs, surfaceOp } = event
  if (seq === undefined) return event
  event.seq = seqOf(seq)
  if (surfaceOp !== undefined) event.surfaceOp = mapNumbers(surfaceOp, seqOf)
  if (Array.isArray(sourceEventSeqs))
    event.sourceEventSeqs = mapNumbers(
      sourceEventSeqs.flatMap((cited) => spelledOut(cited, seq)),
      seqOf,
    )
  for (const key of CITING_MEMBERS.get(event.type) ?? [])
    if (data?.[key] !== undefined) data[key] = mapNumbers(data[key], seqOf)
  if (event.type === 'image/offload')
    for (const target of listIn(data?.targets))
      Object.assign(target ?? {}, { seq: mapNumbers(field(target, 'seq'), seqOf) })
  return event
}
