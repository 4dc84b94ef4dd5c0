// Made-up sessions in DSH's log format, for benchmarks, tests and the demo.
import { encodeHeader, type Header } from '../dsh/header.js'
import { makeFrame } from '../frames/encode.js'
import { Random } from './random.js'

const CORPUS_WORDS = 300_000
let corpus: string | undefined

/** English-like, Chinese and code-like words at the skewed frequencies of real text. */
function makeCorpus(): string {
  const random = new Random(1)
  const syllables = 'an ar con de er es for in ing ion it le men ne on or pro re se st ta ter the to un ver'.split(' ')
  const word = (): string => Array.from({ length: random.between(1, 4) }, () => random.pick(syllables)).join('')
  const chinese = (): string => String.fromCharCode(0x4e00 + random.between(0, 2000), 0x4e00 + random.between(0, 2000))
  const code = (): string =>
    random.pick([
      `${word()}(${word()})`,
      `"${word()}"`,
      `src/${word()}.ts:${random.between(1, 400)}`,
      `\n  const ${word()} =`,
    ])
  const words = Array.from({ length: 6000 }, () => random.pick([word, word, word, word, word, code, code, chinese])())
  return Array.from({ length: CORPUS_WORDS }, () => words[Math.floor(words.length ** random.next()) - 1]).join(' ')
}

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
    return `${JSON.stringify({ type, seq: this.nextSeq++, time: (this.time += this.random.between(1, 200)), data, ...extra })}\n`
  }

  title(title: string): string {
    return this.event('session/title', { title, messageSeqs: [], source: { kind: 'user' } })
  }

  /** At scale 1, ten frames of about 850 bytes: eight of 150 to 400 while the model streams, and two large ones. */
  turn({ scale = 1, parts = [] as object[] } = {}): string[] {
    const step = { turn: ++this.turns, step: 1 }
    const content = (length: number): object[] => [{ type: 'text', text: this.#text(length * scale) }]
    const shown = { surfaceOp: 'append' }
    const prompt = {
      content: [...content(9500), ...parts],
      source: { kind: 'user' },
      role: 'user',
      id: this.random.uuid(),
    }
    const reply = {
      role: 'assistant',
      content: content(4000),
      source: { kind: 'model', provider: 'deepseek-official', model: 'deepseek-v4-flash' },
      id: this.random.uuid(),
    }
    return [
      this.event('turn/start', { turn: step.turn }) +
        this.event('step/start', step) +
        this.event('user/message', prompt, shown),
      ...Array.from({ length: Math.ceil(8 * Math.min(1, scale)) }, () => this.#deltas(step)),
      this.event('assistant/message', { ...step, message: reply }, shown) +
        this.event('step/end', step) +
        this.event('turn/end', { turn: step.turn, reason: { kind: 'completed' } }),
    ]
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

  #text(mean: number): string {
    corpus ??= makeCorpus()
    const length = Math.min(corpus.length, Math.ceil(mean * 2 * this.random.next()))
    const start = this.random.between(0, corpus.length - length)
    return corpus.slice(start, start + length)
  }

  #deltas(step: object): string {
    const texts = Array.from({ length: this.random.between(3, 24) }, () => this.#text(6))
    if (this.header.version > 1)
      return texts
        .slice(0, 3)
        .map((text) => this.event('assistant/chunk', { ...step, chunk: { type: 'text-delta', index: 0, text } }))
        .join('')
    const dt = texts.slice(1).map(() => this.random.between(5, 40))
    const row = { type: 'text-chunks', seq0: this.nextSeq, time0: this.time, data: { ...step, index: 0, dt, texts } }
    this.nextSeq += texts.length
    this.time += 40 * texts.length
    return `${JSON.stringify(row)}\n`
  }
}

export async function encodeFrames(texts: string[]): Promise<Buffer> {
  return Buffer.concat(await Promise.all(texts.map((text) => makeFrame(Buffer.from(text)))))
}
