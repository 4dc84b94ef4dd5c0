// Made-up sessions in DSH's log format, for benchmarks, tests and the demo.
// test/real-dsh/fixtures.test.ts has the published DSH open and resume them.
import { encodeHeader, type Header } from '../../dsh/log/header.js'
import { makeFrame } from '../../frames/encode.js'
import { Random } from './random.js'
import { madeUpText } from './text.js'

const MODEL = { kind: 'model', provider: 'deepseek-official', model: 'deepseek-v4-flash' }
const USAGE = { inputTokens: 120, outputTokens: 30 }
const SHOWN = { surfaceOp: 'append' }
const BLOCK_START = { type: 'block-start', index: 0, blockType: 'text' }

/** Mean lengths in characters. The prompt also stands for the tool output of a real turn. */
const PROMPT_LENGTH = 12_000
const DELTA_LENGTH = 6

interface Step {
  turn: number
  step: number
}

/** The deltas that a model streams between two of DSH 0.1's writes. */
type Burst = string[]

/** Each method returns the text of the frames that DSH would append. */
export class Transcript {
  readonly header: Header
  readonly random: Random
  nextSeq = 0
  turns = 0
  time: number

  constructor(header: Header, seed: number) {
    this.header = header
    this.random = new Random(seed)
    this.time = header.createdAt
  }

  event(type: string, data: object, extra: object = {}): string {
    this.time += this.random.between(1, 200)
    return toLine({ type, seq: this.nextSeq++, time: this.time, data, ...extra })
  }

  title(title: string): string {
    return this.event('session/title', { title, messageSeqs: [], source: { kind: 'user' } })
  }

  /**
   * The first frame opens the turn and holds the prompt; the last holds the reply and closes the turn. Between them, at
   * scale 1, v0 and v1 have eight frames of 150 to 400 bytes while the model streams. Later versions have one receipt.
   */
  turn({ scale = 1, parts = [] as object[] } = {}): string[] {
    this.turns += 1
    const step = { turn: this.turns, step: 1 }
    const opening = this.#openTurn(step, [textBlock(madeUpText(this.random, PROMPT_LENGTH * scale)), ...parts])
    const bursts = Array.from({ length: Math.max(1, Math.ceil(8 * Math.min(1, scale))) }, () => this.#burst())
    const { waiting, reply } =
      this.header.version > 1 ? this.#wholeReply(step, bursts) : this.#streamedReply(step, bursts)
    const closing =
      this.event('step/end', step) + this.event('turn/end', { turn: step.turn, reason: { kind: 'completed' } })
    return [opening, ...waiting, reply + closing]
  }

  /** A compressed log of this transcript's header and at least `size` bytes, a turn at a time. */
  async *log(size: number, scale = 1): AsyncGenerator<Buffer> {
    const start = await encodeHeader(this.header, true)
    yield start
    for (let written = start.length; written < size;) {
      const frames = await encodeFrames(this.turn({ scale }))
      written += frames.length
      yield frames
    }
  }

  #openTurn(step: Step, content: object[]): string {
    const lines = [this.event('turn/start', { turn: step.turn }), this.event('step/start', step)]
    // From v3 on, the first message must be the system's.
    if (step.turn === 1 && this.header.version >= 3) {
      const source =
        this.header.version === 3
          ? { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }
          : { kind: 'system-prompt' }
      const message = this.#message('system', [textBlock('This conversation is made up.')], source)
      lines.push(this.event('system/message', { ...step, message }, SHOWN))
    }
    lines.push(this.event('user/message', this.#message('user', content, { kind: 'user' }), SHOWN))
    return lines.join('')
  }

  /** As DSH 0.1 writes it: chunks are events, and the message cites every one. */
  #streamedReply(step: Step, bursts: Burst[]): { waiting: string[]; reply: string } {
    const chunkEvent = (chunk: object): string => this.event('assistant/chunk', { ...step, chunk })
    const block = textBlock(bursts.flat().join(''))
    const firstSeq = this.nextSeq
    const waiting = bursts.map(
      (burst, index) => (index === 0 ? chunkEvent(BLOCK_START) : '') + this.#packedRow(step, burst),
    )
    const lastChunks = closingChunks(block).map(chunkEvent).join('')
    const sourceEventSeqs = Array.from({ length: this.nextSeq - firstSeq }, (_, index) => firstSeq + index)
    const data = { ...step, message: this.#message('assistant', [block], MODEL), usage: USAGE }
    return { waiting, reply: lastChunks + this.event('assistant/message', data, { sourceEventSeqs, ...SHOWN }) }
  }

  /** As DSH 0.2 writes it: the request's receipt, then nothing until the message, which holds its own chunks. */
  #wholeReply(step: Step, bursts: Burst[]): { waiting: string[]; reply: string } {
    const receipt = this.event('session-log-deepseek/delivery-accepted', {
      sessionId: this.header.id,
      sessionFormatVersion: this.header.version,
      throughSeq: this.nextSeq - 1,
    })
    const chunkRecord = (chunk: object): object => ({ type: 'chunk', time: this.time, chunk })
    const texts = bursts.flat()
    const block = textBlock(texts.join(''))
    const stream = [
      chunkRecord(BLOCK_START),
      { type: 'text-chunks', time0: this.time, index: 0, dt: this.#waitBetween(texts), texts },
      ...closingChunks(block).map(chunkRecord),
    ]
    const data = { ...step, message: this.#message('assistant', [block], MODEL), usage: USAGE, stream }
    return { waiting: [receipt], reply: this.event('assistant/message', data, SHOWN) }
  }

  /** One row for a run of deltas, each of which takes a `seq`. */
  #packedRow(step: Step, texts: Burst): string {
    const start = { seq0: this.nextSeq, time0: this.time }
    this.nextSeq += texts.length
    return toLine({ type: 'text-chunks', ...start, data: { ...step, index: 0, dt: this.#waitBetween(texts), texts } })
  }

  /** Moves the clock on by a gap between each two deltas, and returns the gaps. */
  #waitBetween(texts: string[]): number[] {
    const gaps = texts.slice(1).map(() => this.random.between(5, 40))
    for (const gap of gaps) this.time += gap
    return gaps
  }

  #burst(): Burst {
    return Array.from({ length: this.random.between(3, 24) }, () => madeUpText(this.random, DELTA_LENGTH))
  }

  #message(role: string, content: object[], source: object): object {
    return { role, content, source, id: this.random.uuid() }
  }
}

function toLine(row: object): string {
  return `${JSON.stringify(row)}\n`
}

function textBlock(text: string): object {
  return { type: 'text', text }
}

function closingChunks(block: object): object[] {
  return [
    { type: 'block-end', index: 0, block },
    { type: 'usage', usage: USAGE },
    { type: 'finish', reason: { kind: 'stop' } },
  ]
}

export async function encodeFrames(texts: string[]): Promise<Buffer> {
  return Buffer.concat(await Promise.all(texts.map((text) => makeFrame(Buffer.from(text)))))
}
