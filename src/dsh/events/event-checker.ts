import { memoize } from '../../system/collections.js'
import { isSubagent } from '../log/header.js'
import type { Event } from '../log/rows.js'
import { shapeFaultsOf, typeOf } from './check-shape.js'
import { citedChunks } from './cited-chunks.js'
import { isEarlyForm } from './early-forms.js'
import { type FindImage, imagesAsReferred } from './images.js'
import {
  earlierSources,
  promptQueues,
  receipts,
  type Rule,
  systemMessageFirst,
  titleSources,
  toolCalls,
  turnsAndSteps,
} from './order-rules.js'
import type { Reader, Refusal } from './reader.js'

function rulesOf(reader: Reader, findImage: FindImage | undefined): Rule[] {
  const rules = [earlierSources()]
  // 0.1 shows a subagent without replaying its queues.
  if (reader.name !== '0.1' || !isSubagent(reader.header)) rules.push(promptQueues(reader))
  if (findImage) rules.push(imagesAsReferred(findImage))
  if (reader.name === '0.1') return rules
  rules.push(systemMessageFirst(reader), turnsAndSteps(reader), toolCalls(), titleSources(), receipts(reader))
  return reader.header.version < 2 ? [...rules, citedChunks()] : rules
}

/** Takes the events of one log in order, and finds the first for which a reader of DSH refuses the log. */
export class EventChecker {
  refusal: Refusal | undefined
  readonly #reader: Reader
  #rulesFor: (type: string) => Rule[]
  #hasForkMark = false

  constructor(reader: Reader, findImage?: FindImage) {
    this.#reader = reader
    const rules = rulesOf(reader, findImage)
    this.#rulesFor = memoize((type: string) => rules.filter(({ types }) => types.includes(type)))
  }

  check(event: Event): void {
    if (this.refusal) return
    const { type, data } = event
    const seq = event.seq ?? event.seq0 ?? 0
    if (this.#reader.header.version === 0 && isEarlyForm(event)) return this.skip()
    const [fault] = shapeFaultsOf(event, this.#reader)
    if (fault) this.refusal = { rule: fault.rule, seq, type, member: fault.path.join('.') || undefined }
    if (fault || !typeOf(event, this.#reader)) return
    this.#hasForkMark ||= type === 'session/end-seed' && data?.inherited === true
    for (const rule of this.#rulesFor(type)) if (!rule.accepts(event)) this.refusal ??= { rule: rule.name, seq, type }
  }

  /** For an event that cannot be judged. What it opens or closes is unknown, so later events are judged one by one. */
  skip(): void {
    this.#rulesFor = () => []
  }

  /** A fork, and only a fork, says where the events that it inherited end. */
  finish(lastSeq: number): Refusal | undefined {
    const { isSeeded = this.#hasForkMark, seedLength = 0, version } = this.#reader.header
    const isMarked = version < 2 ? seedLength <= lastSeq + 1 : this.#hasForkMark === isSeeded
    if (isMarked || this.#reader.name === '0.1') return this.refusal
    return this.refusal ?? { rule: 'bad-fork-mark', seq: lastSeq, type: 'session/end-seed' }
  }
}
