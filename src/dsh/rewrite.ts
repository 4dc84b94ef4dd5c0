// Gives a log a new folder or title.
import { makeFrame } from '../frames/encode.js'
import { type Chunks, slice, TRANSIENT } from '../system/chunks.js'
import { jsonBytes } from '../system/json.js'
import { type DirectoryEvent, type LogFacts } from './facts.js'
import { encodeHeader, type Header } from './header.js'
import { NEWLINE } from './lines.js'
import { type LogCopy, textOf } from './log-copy.js'

export interface LogChange {
  /** The header frame is kept if this is the log's own. */
  cwd: string | undefined
  directories?: { type: DirectoryEvent; cwd: string }[]
  rename?: string
}

export interface RewrittenLog {
  header: Header
  compressed: boolean
  /** Of the log as it was, which is near enough for progress. */
  size: number
  facts: Pick<LogFacts, 'lastSeq' | 'title'>
  /** Transient chunks. */
  content: () => Chunks
}

/** The complete lines of a text, as frames of about a megabyte or as they are. */
export async function* encodeLines(text: Chunks, compressed: boolean): AsyncGenerator<Buffer> {
  const FRAME_TEXT_BYTES = 1024 * 1024
  const encode = (lines: Buffer): Promise<Buffer> | Buffer => (compressed ? makeFrame(lines) : lines)
  let held: Buffer[] = []
  let heldBytes = 0
  for await (const chunk of text) {
    const end = (heldBytes += chunk.length) < FRAME_TEXT_BYTES ? 0 : chunk.lastIndexOf(NEWLINE) + 1
    if (end > 0) {
      yield encode(Buffer.concat([...held, chunk.subarray(0, end)]))
      held = []
      heldBytes = chunk.length - end
    }
    held.push(chunk.subarray(end))
  }
  const rest = Buffer.concat(held)
  const end = rest.lastIndexOf(NEWLINE) + 1
  if (end > 0) yield encode(rest.subarray(0, end))
}

/** Replaces the header and appends events, keeping every other byte. Nothing is appended to a damaged log. */
export function rewriteLog(log: LogCopy, facts: LogFacts, { cwd, directories = [], rename }: LogChange): RewrittenLog {
  const header = log.header!.cwd === cwd ? log.header! : { ...log.header!, cwd }
  const appended: { type: string; data: object }[] = directories.map(({ type, ...data }) => ({ type, data }))
  if (rename !== undefined)
    appended.push({ type: 'session/title', data: { title: rename, messageSeqs: [], source: { kind: 'user' } } })
  const events = (facts.fault ? [] : appended).map(({ type, data }, index) => ({
    type,
    seq: facts.lastSeq + 1 + index,
    time: Date.now(),
    data,
  }))
  const lastSeq = facts.lastSeq + events.length
  const title = rename !== undefined && events.length > 0 ? { seq: lastSeq, text: rename } : facts.title
  const { compressed, size } = log
  return { header, compressed, size, facts: { lastSeq, title }, content: () => contentOf(log, facts, header, events) }
}

async function* contentOf(
  log: LogCopy,
  { wholeBytes }: LogFacts,
  header: Header,
  events: object[],
): AsyncGenerator<Buffer> {
  const isNewHeader = header !== log.header
  if (isNewHeader) yield await encodeHeader(header, log.compressed)
  yield* slice(log.read(TRANSIENT), isNewHeader ? log.headerBytes : 0, events.length > 0 ? wholeBytes : Infinity)
  if (events.length === 0) return
  // DSH keeps the complete lines of a torn tail, so they become a whole frame before anything follows them.
  if (wholeBytes < log.size) yield* encodeLines(textOf(slice(log.read(), wholeBytes), log), log.compressed)
  yield* encodeLines(
    events.map((event) => jsonBytes(event)),
    log.compressed,
  )
}
