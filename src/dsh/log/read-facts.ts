import { type Batch, Batcher } from '../../frames/batcher.js'
import { decodeAtOnce, decodeFrames, decodeSingly } from '../../frames/decode.js'
import { msg, type Text } from '../../messages/message.js'
import type { Chunks } from '../../system/chunks.js'
import { suspicion } from '../events/suspicion.js'
import { type LogFormat, NEWEST_KNOWN_VERSION } from '../layout.js'
import { AttachmentRefs } from './attachment-refs.js'
import { type DirectoryEvent, factsOfHeader, type LogFacts } from './facts.js'
import { type Line, LineSplitter } from './lines.js'
import { type Event, parseEvent, parseLine, type Row, rowOfClipped, rowOfValue } from './rows.js'
import { skimRow } from './skim.js'

export interface FactsOptions {
  /** The facts of a whole start of the log; the input is then what follows it. */
  after?: LogFacts
  /** Parse every line. A plain log, having no checksums, always is. */
  thorough?: boolean
  /**
   * With `thorough`, gets each event, or undefined for one that is too long to parse. If the log proves damaged, it
   * may have got some twice.
   */
  onEvent?: (event: Event | undefined) => void
  onRow?: (row: Row, line: Line) => void
  /** Gets the lines of the body that are no row. It is called only together with `onRow`. */
  onOtherLine?: (line: Line) => void
}

/** Decodes a log once, checking each frame and that `seq` is dense. It always reads its input to the end. */
export async function readFacts(chunks: Chunks, format: LogFormat, options: FactsOptions = {}): Promise<LogFacts> {
  const isOnePiece = Array.isArray(chunks) && chunks.length === 1 && format.compressed && !options.onRow
  const decoded = isOnePiece ? await decodeAtOnce(chunks[0] as Buffer) : undefined
  if (decoded) {
    const reader = new TextReader(format, options)
    reader.push(decoded.text)
    // Only the stream can tell which frame is at fault.
    if (!reader.badLine && reader.endsLine) return reader.finish(decoded.scan)
  }
  return readStream(chunks, format, options)
}

async function readStream(chunks: Chunks, format: LogFormat, options: FactsOptions): Promise<LogFacts> {
  const reader = new TextReader(format, options)
  const { facts, lines } = reader
  const base = facts.size
  const fail = (offset: number, cause: Text): void => {
    facts.fault ??= { offset: base + offset, cause }
  }

  if (!format.compressed) {
    for await (const chunk of chunks) reader.push(chunk)
    if (reader.badLine) fail(reader.badLine.start, reader.badLine.cause)
    return reader.finish(lines)
  }

  const batcher = new Batcher()
  let lastFrame = { offset: 0, endsLine: true }
  for await (const decoded of decodeFrames(chunks, batcher)) {
    if (decoded.fault) {
      fail(decoded.fault.offset, decoded.fault.reason)
      continue
    }
    const { offset, text, batch } = decoded
    reader.push(text)
    if (offset < batcher.scan.wholeBytes) lastFrame = { offset, endsLine: reader.endsLine }
    if (!reader.badLine || facts.fault) continue
    const within = reader.badLine.start - (lines.size - text.length)
    fail(batch ? await frameHolding(batch, within) : offset, reader.badLine.cause)
  }
  const { scan } = batcher
  if (scan.state === 'whole' && !lastFrame.endsLine) fail(lastFrame.offset, msg('dsh.ends-inside-line'))
  return reader.finish(scan)
}

async function frameHolding(batch: Batch, textOffset: number): Promise<number> {
  let textEnd = 0
  for await (const frame of decodeSingly(batch)) {
    if (frame.fault) continue
    textEnd += frame.text.length
    if (textEnd > textOffset) return frame.offset
  }
  return batch.offset
}

class TextReader {
  readonly facts: LogFacts
  readonly lines = new LineSplitter(
    (line) => this.#onLine(line),
    (part) => this.#attachments.addFromPart(part),
  )
  badLine: { start: number; cause: Text } | undefined
  readonly #attachments: AttachmentRefs
  readonly #suspect: ReturnType<typeof suspicion> | undefined
  readonly #thorough: boolean
  readonly #judgesSeq: boolean
  readonly #onEvent: FactsOptions['onEvent']
  readonly #onRow: FactsOptions['onRow']
  readonly #onOtherLine: FactsOptions['onOtherLine']
  #expectsHeader: boolean
  #lineStart = 0

  constructor({ version, compressed }: LogFormat, options: FactsOptions) {
    const { after, thorough = false, onEvent, onRow, onOtherLine } = options
    this.facts = after ? { ...after } : factsOfHeader({ headerBytes: 0, compressed })
    this.#attachments = new AttachmentRefs(this.facts)
    this.#expectsHeader = !after
    this.#thorough = thorough || !compressed
    // A later format may number its events in another way.
    this.#judgesSeq = version <= NEWEST_KNOWN_VERSION
    this.#suspect = version <= NEWEST_KNOWN_VERSION ? suspicion(this.facts, version) : undefined
    this.#onEvent = onEvent
    this.#onRow = onRow
    this.#onOtherLine = onRow && onOtherLine
  }

  get endsLine(): boolean {
    return this.lines.wholeBytes === this.lines.size
  }

  push(text: Buffer): void {
    this.lines.push(text)
  }

  finish({ size, wholeBytes, frames = 0 }: { size: number; wholeBytes: number; frames?: number }): LogFacts {
    const { facts } = this
    facts.wholeBytes = facts.size + wholeBytes
    facts.size += size
    facts.frames += frames
    return Object.assign(facts, this.#attachments.facts)
  }

  #onLine(line: Line): void {
    if (this.#expectsHeader) this.#expectsHeader = false
    else this.#onBodyLine(line)
    this.#lineStart = line.position + 1
  }

  #onBodyLine(line: Line): void {
    const row = this.#rowOf(line)
    const expected = this.facts.lastSeq + 1
    if (row?.firstSeq !== expected && this.#judgesSeq)
      this.badLine ??= { start: this.#lineStart, cause: describeBreak(expected, row) }
    if (!row) return this.#onOtherLine?.(line)
    this.facts.lastSeq = row.lastSeq
    this.#learn(row, line)
    this.#suspect?.(row.type, line)
    this.#onRow?.(row, line)
  }

  /** Also takes the line's attachments. */
  #rowOf(line: Line): Row | undefined {
    if (line.clipped) {
      this.#onEvent?.(undefined)
      return skimRow(line) ?? rowOfClipped(line)
    }
    const skimmed = skimRow(line)
    const mayRefer = !skimmed || this.#attachments.isMentionedIn(line)
    if (!mayRefer && !this.#thorough) return skimmed
    const value = parseLine(line)
    if (mayRefer) this.#attachments.addFrom(value)
    if (!this.#thorough) return skimmed ?? rowOfValue(value)
    const row = rowOfValue(value)
    if (row) this.#onEvent?.(value as Event)
    return row
  }

  #learn({ type, firstSeq }: Row, line: Line): void {
    const { facts } = this
    switch (type) {
      case 'turn/start':
        facts.turns++
        break
      case 'session/title': {
        const text = parseEvent(line)?.data?.title
        if (typeof text === 'string') facts.title = { seq: firstSeq, text }
        break
      }
      case 'agent-preset/selected': {
        const preset = parseEvent(line)?.data?.agentPreset
        if (typeof preset === 'string') facts.agentPreset = preset
        break
      }
      case 'sandbox/mode': {
        const mode = parseEvent(line)?.data?.mode
        if (typeof mode === 'string') facts.sandboxMode = mode
        break
      }
      case 'working-directory/change':
      case 'workspace-root/change':
        this.#learnDirectory(type, parseEvent(line)?.data?.cwd)
    }
  }

  #learnDirectory(type: DirectoryEvent, cwd: unknown): void {
    if (typeof cwd !== 'string') return
    const others = this.facts.directories.filter((change) => change.type !== type)
    this.facts.directories = [...others, { type, cwd }]
  }
}

function describeBreak(expected: number, row: Row | undefined): Text {
  if (!row) return msg('dsh.not-an-event', { expected })
  return msg(row.firstSeq < expected ? 'dsh.seq-steps-back' : 'dsh.seq-gap', { expected, found: row.firstSeq })
}
