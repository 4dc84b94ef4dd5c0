// The cache rows that DSH's list shows beside a title, worked out from a log: last use, turns and tokens.
import type { Line } from '../log/lines.js'
import type { Log } from '../log/log.js'
import { parseEvent, type Row } from '../log/rows.js'
import type { SessionCache } from './cache-record.js'
import type { CacheEntry, CacheRecord } from './cache.js'

const FIGURE_ROWS = ['sessionListMetadata', 'sessionStats', 'tokenUsage']

/** Any member may be absent, or of another type, in a log that DSH did not write. */
interface Piece {
  type?: string
  time?: number
  time0?: number
  turn?: number
  step?: number
  callId?: string
  source?: { kind?: string; callId?: string }
  message?: Piece
  usage?: Record<string, unknown>
  chunk?: Piece
  stream?: (Piece | null)[]
}

function natural(value: unknown): number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : 0
}

function tokensIn(usage: Record<string, unknown>): Record<string, number> {
  return {
    uncachedInputTokens: natural(usage.inputTokens),
    outputTokens: natural(usage.outputTokens),
    cacheReadTokens: natural(usage.cacheReadTokens),
    cacheWriteTokens: natural(usage.cacheWriteTokens),
  }
}

interface Step {
  startedAt: number
  firstOutputAt?: number
  /** The model's last report for the attempt under way. An earlier one is out of date, and is not added. */
  usage?: Record<string, unknown>
}

/** Adds up a log's events. The sums are taken at the end of a turn, where no step or tool call is open. */
class Figures {
  readonly #stats = { turns: 0, steps: 0, llmMs: 0, toolMs: 0, ttftMs: 0, ttftSteps: 0, decodeMs: 0, decodeTokens: 0 }
  readonly #tokens = tokensIn({})
  readonly #callTimes = new Map<unknown, number>()
  readonly #use: { blank: boolean; lastPromptAt: number | null } = { blank: true, lastPromptAt: null }
  #lastTurn: number | null = null
  #step: Step = { startedAt: 0 }
  #sums = this.#sumsAt(-1)

  /** DSH goes on from each row's `seq` when it opens the session. */
  rows(lastSeq: number, version: number): CacheRecord['rows'] {
    const { seq, stats, totals } = this.#sums
    return {
      sessionListMetadata: { ver: 1, seq: lastSeq, val: this.#use },
      sessionStats: { ver: 1, seq, val: { ...stats, openStep: null, pendingCalls: {} } },
      tokenUsage: { ver: version < 2 ? 1 : 2, seq, val: { totals, last: null } },
    }
  }

  add({ type, lastSeq }: Row, line: Line): void {
    const event = parseEvent(line)
    const data: Piece = event?.data ?? {}
    const time = natural(event?.time)
    switch (type) {
      case 'turn/start':
        this.#use.blank = false
        break
      case 'user/message':
        if (data.source?.kind === 'user') this.#use.lastPromptAt = time
        break
      case 'step/start':
        this.#step = { startedAt: time }
        break
      case 'assistant/attempt':
        this.#addStream(data)
        break
      case 'assistant/message':
        this.#addStream(data)
        this.#addReply(time, data.usage)
        break
      case 'llm/retry-started':
        this.#endAttempt()
        break
      case 'tool/call':
        this.#callTimes.set(data.callId, time)
        break
      case 'tool/result':
        this.#addToolResult(time, data.message?.source?.callId)
        break
      case 'step/end':
        this.#endStep(natural(data.turn))
        break
      case 'turn/end':
        this.#callTimes.clear()
        this.#sums = this.#sumsAt(lastSeq)
        break
      default:
        // In v0 and v1 the model's output is rows of its own.
        this.#addOutput({ ...event, chunk: type === 'assistant/chunk' ? data.chunk : undefined })
    }
  }

  #sumsAt(seq: number): { seq: number; stats: object; totals: object } {
    return { seq, stats: { ...this.#stats, lastTurn: this.#lastTurn }, totals: { ...this.#tokens } }
  }

  #addStream({ stream }: Piece): void {
    if (Array.isArray(stream)) for (const piece of stream) this.#addOutput(piece ?? {})
  }

  /** Takes one chunk of the model's output, or a packed run of them. */
  #addOutput({ time, time0, chunk }: Piece): void {
    if (time0 !== undefined) this.#step.firstOutputAt ??= natural(time0)
    else if (String(chunk?.type).endsWith('-delta')) this.#step.firstOutputAt ??= natural(time)
    else if (chunk?.type === 'usage') this.#step.usage = chunk.usage
  }

  #addReply(time: number, usage: Piece['usage']): void {
    const { startedAt, firstOutputAt } = this.#step
    this.#step.usage = usage ?? this.#step.usage
    this.#stats.llmMs += natural(time - startedAt)
    if (firstOutputAt === undefined) return
    this.#stats.ttftSteps++
    this.#stats.ttftMs += natural(firstOutputAt - startedAt)
    if (!usage) return
    this.#stats.decodeMs += natural(time - firstOutputAt)
    this.#stats.decodeTokens += natural(usage.outputTokens)
  }

  #addToolResult(time: number, callId: unknown): void {
    this.#stats.toolMs += natural(time - (this.#callTimes.get(callId) ?? time))
    this.#callTimes.delete(callId)
  }

  #endAttempt(): void {
    for (const [kind, tokens] of Object.entries(tokensIn(this.#step.usage ?? {})))
      this.#tokens[kind] = (this.#tokens[kind] ?? 0) + tokens
    this.#step.usage = undefined
  }

  #endStep(turn: number): void {
    this.#endAttempt()
    this.#stats.steps++
    if (turn !== this.#lastTurn) this.#stats.turns++
    this.#lastTurn = turn
  }
}

async function completed(entry: CacheEntry, log: Log | undefined): Promise<CacheEntry> {
  const { identity, rows } = entry.record
  if (!log || FIGURE_ROWS.every((key) => key in rows)) return entry
  const figures = new Figures()
  const { fault, lastSeq } = await log.scan({ onRow: (row, line) => figures.add(row, line) })
  if (fault) return entry
  return { ...entry, record: { identity, rows: { ...figures.rows(lastSeq, log.version), ...rows } } }
}

/**
 * Adds the rows that a session's records lack. `logs` are its generations, lowest first. One is decoded only if its
 * record lacks a row, and a record stays as it is if its log is damaged.
 */
export async function withFigures(cache: SessionCache, logs: Log[]): Promise<SessionCache> {
  const newest = await completed(cache.newest, logs.at(-1))
  return { newest, oldest: logs.length > 1 ? await completed(cache.oldest, logs[0]) : newest }
}
