// In v0 and v1 a reply is logged twice: as the chunks that were streamed, and as a message that cites them.
import { field, isSameJson, listIn } from '../../system/json.js'
import type { Event } from '../log/rows.js'
import { CHUNK_TYPES } from './event-types.js'
import type { Rule } from './order-rules.js'

const ENDS_OF_A_TRY = ['step/end', 'turn/end', 'llm/retry', 'llm/retry-started']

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
    if (!isSameJson(data?.usage, this.#usage)) return false
    const blocks = [...this.#blocks.values()]
    const isCutShort = data?.interrupted === true || field(field(this.finish, 'reason'), 'kind') === 'max-tokens'
    const content = listIn(field(data?.message, 'content'))
    const isSame = (block: unknown, at: number): boolean => block === undefined || isSameJson(block, content[at])
    return isCutShort || (blocks.length === content.length && blocks.every(isSame))
  }
}

/** A reply cites all the chunks of the last try and says what they say, or else it cites an empty list. */
export function citedChunks(): Rule {
  let stream: Stream | undefined
  function accepts(event: Event): boolean {
    if (CHUNK_TYPES.includes(event.type)) {
      if (!stream || stream.finish) stream = new Stream()
      stream.add(event)
      return true
    }
    const streamed = stream
    stream = undefined
    if (event.type !== 'assistant/message') return true
    const cited = event.sourceEventSeqs
    if (!Array.isArray(cited)) return streamed === undefined
    if (cited.length === 0) return true
    return streamed !== undefined && isSameJson(streamed.runs, runsOf(cited)) && streamed.agreesWith(event)
  }
  return { name: 'uncited-chunks', types: [...CHUNK_TYPES, ...ENDS_OF_A_TRY, 'assistant/message'], accepts }
}
