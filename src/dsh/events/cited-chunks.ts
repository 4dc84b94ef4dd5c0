// In v0 and v1 a reply is logged twice: as the chunks that were streamed, and as a message that cites them.
import { isDeepStrictEqual } from 'node:util'
import { field, listIn } from '../../system/json.js'
import type { Event } from '../log/rows.js'
import type { Rule } from './order-rules.js'

const PACKED_TYPES = new Set(['text-chunks', 'reasoning-chunks', 'tool-call-chunks'])
const ENDS_OF_A_TRY = new Set(['step/end', 'turn/end', 'llm/retry', 'llm/retry-started'])

type Run = [first: number, last: number]

function addRun(runs: Run[], first: number, last: number): void {
  const latest = runs.at(-1)
  if (latest?.[1] === first - 1) latest[1] = last
  else runs.push([first, last])
}

function runsOf(citations: unknown[]): Run[] {
  const runs: Run[] = []
  for (const cited of citations as (number | Run)[]) {
    if (Array.isArray(cited)) addRun(runs, ...cited)
    else addRun(runs, cited, cited)
  }
  return runs
}

/** What was streamed in one try at a reply. */
class Stream {
  readonly runs: Run[] = []
  /** By index. A block that has not ended has no value. */
  readonly #blocks = new Map<unknown, unknown>()
  #usage: unknown
  finish: unknown

  add({ seq, seq0 = 0, data }: Event): void {
    const chunk = seq === undefined ? data : data?.chunk
    const type = field(chunk, 'type')
    addRun(this.runs, seq ?? seq0, seq ?? seq0 + listIn(data?.dt).length)
    if (type === 'usage') this.#usage = field(chunk, 'usage')
    else if (type === 'finish') this.finish = chunk
    else {
      const index = field(chunk, 'index')
      this.#blocks.set(index, this.#blocks.get(index) ?? field(chunk, 'block'))
    }
  }

  /** The content of a reply that was cut short is not compared. */
  agreesWith({ data }: Event): boolean {
    if (!isDeepStrictEqual(data?.usage, this.#usage)) return false
    const blocks = [...this.#blocks.values()]
    const isCutShort = data?.interrupted === true || field(field(this.finish, 'reason'), 'kind') === 'max-tokens'
    const content = listIn(field(data?.message, 'content'))
    const isSame = (block: unknown, at: number): boolean => block === undefined || isDeepStrictEqual(block, content[at])
    return isCutShort || (blocks.length === content.length && blocks.every(isSame))
  }
}

/** A reply cites all the chunks of the last try and says what they say, or else it cites an empty list. */
export function citedChunks(): Rule {
  let stream: Stream | undefined
  return (event) => {
    const { type, sourceEventSeqs: cited } = event
    if (type === 'assistant/chunk' || PACKED_TYPES.has(type)) {
      if (!stream || stream.finish) stream = new Stream()
      stream.add(event)
    }
    if (ENDS_OF_A_TRY.has(type)) stream = undefined
    if (type !== 'assistant/message') return undefined

    const streamed = stream
    stream = undefined
    if (!Array.isArray(cited)) return streamed && 'uncited-chunks'
    if (cited.length === 0) return undefined
    return isDeepStrictEqual(streamed?.runs, runsOf(cited)) && streamed?.agreesWith(event)
      ? undefined
      : 'uncited-chunks'
  }
}
