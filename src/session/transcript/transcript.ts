import { NEWEST_KNOWN_VERSION } from '../../dsh/layout.js'
import { type EventLine, Gap, type LogLine } from '../../dsh/log/events.js'
import type { Log } from '../../dsh/log/log.js'
import type { Event } from '../../dsh/log/rows.js'
import { msg } from '../../messages/message.js'
import type { Job } from '../../system/job.js'
import { type Entry, isWorking } from './entry.js'
import { CONVERSATION_EVENTS, unfinishedReply, WORKING_EVENTS } from './event-entries.js'
import { endsStream, isStreamRow } from './stream.js'

export interface TranscriptOptions {
  /** Also the agent's reasoning, tool calls and the like. */
  workings: boolean
  /** Spares parsing a line that cannot hold the text that is wanted. It is not asked about text that lies in pieces. */
  mayMatter?: (line: EventLine) => boolean
}

/** The last title counts, whatever it says. The others' text is put together from pieces. */
const ALWAYS_PARSED = new Set(['session/title', 'assistant/attempt', 'command/run'])

/** Reads a log as a conversation. Whatever it cannot read is an entry of the kind `gap`, and one problem in `job`. */
export class Transcript {
  readonly #log: Log
  readonly #options: TranscriptOptions
  readonly #job: Job
  #entries: Entry[] = []
  /** The rows of the reply that is being streamed. They are parsed only if no message comes to repeat them. */
  #streamed: EventLine[] = []
  #hasGap = false

  constructor(log: Log, options: TranscriptOptions, job: Job) {
    this.#log = log
    this.#options = options
    this.#job = job
  }

  /** In order, many at a time. */
  async *read(): AsyncGenerator<Entry[]> {
    const { version, header } = this.#log
    if (version > NEWEST_KNOWN_VERSION) this.#job.notes.push(msg('transcript.later-format', { id: header.id, version }))
    for await (const lines of this.#log.lines((type) => this.#isWanted(type))) {
      for (const line of lines) this.#add(line)
      if (this.#entries.length > 0) yield this.#take()
      if (this.#job.isBreathDue) await this.#job.advance()
    }
    this.#endStream()
    if (this.#entries.length > 0) yield this.#take()
  }

  #isWanted(type: string): boolean {
    if (CONVERSATION_EVENTS.has(type) || isStreamRow(type) || endsStream(type)) return true
    return this.#options.workings && WORKING_EVENTS.has(type)
  }

  #take(): Entry[] {
    const entries = this.#entries
    this.#entries = []
    return this.#options.workings ? entries : entries.filter((entry) => !isWorking(entry))
  }

  #add(line: LogLine): void {
    if (line instanceof Gap) return this.#addGap(line)
    const { type } = line
    if (isStreamRow(type)) {
      this.#streamed.push(line)
      return
    }
    if (type === 'assistant/message') this.#streamed = []
    else if (endsStream(type)) this.#endStream()

    const entriesOf = CONVERSATION_EVENTS.get(type) ?? WORKING_EVENTS.get(type)
    if (!entriesOf || (!ALWAYS_PARSED.has(type) && this.#options.mayMatter?.(line) === false)) return
    const event = this.#parse(line)
    if (event) this.#entries.push(...entriesOf(event))
  }

  #endStream(): void {
    if (this.#streamed.length === 0) return
    const events = this.#streamed.splice(0).flatMap((line) => this.#parse(line) ?? [])
    this.#entries.push(...unfinishedReply(events))
  }

  #parse(line: EventLine): Event | undefined {
    const parsed = line.parse()
    if (!(parsed instanceof Gap)) return parsed
    this.#addGap(parsed)
    return undefined
  }

  #addGap({ cause }: Gap): void {
    if (this.#entries.at(-1)?.kind === 'gap') return
    this.#entries.push({ kind: 'gap', time: null, parts: [{ type: 'text', text: this.#job.say(cause) }] })
    if (this.#hasGap) return
    this.#hasGap = true
    const { header, path } = this.#log
    const message = msg('transcript.gap', { id: header.id, reason: cause })
    this.#job.problems.push({ code: 'damaged-log', message, session: header.id, path })
  }
}
