// DSH does not start on a folder that has both plain and compressed logs.
import { isTorn } from '../dsh/log/facts.js'
import { NEWLINE } from '../dsh/log/lines.js'
import { type Log, makeLog } from '../dsh/log/log.js'
import { msg } from '../messages/message.js'
import { encodeLines } from '../session/patch.js'
import type { Session } from '../session/session.js'
import { CHUNK_BYTES } from '../system/buffers.js'
import { ChunkReader, collect } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { logsOf, narrow, type Source } from './source.js'

/** A frame ends with a line, so a line is held whole. */
const MAX_LINE_BYTES = 256 * 1024 * 1024

/** The same sessions with every log compressed, or every log plain. A log that is so already keeps its bytes. */
export async function inEncoding(source: Source, compressed: boolean, job: Job): Promise<Source> {
  if (logsOf(source).every((log) => log.compressed === compressed)) return { ...source, compressed }
  const sessions: Session[] = []
  const strays = [...source.strays]
  for (const session of source.sessions) {
    const logs: Log[] = []
    for (const log of session.logs) {
      const fault = log.compressed && !compressed ? (await log.facts(job)).fault : undefined
      // What follows damage in a frame cannot be made plain, so the file is kept as it is.
      if (fault)
        strays.push({ file: log, path: log.path, session: session.id, code: 'damaged-log', cause: fault.cause })
      else logs.push(log.compressed === compressed ? log : await recoded(log, job))
    }
    if (logs.length > 0) sessions.push(session.with({ logs }))
  }
  return narrow({ ...source, compressed }, sessions, strays)
}

async function recoded(log: Log, job: Job): Promise<Log> {
  const { path, header } = log
  if (isTorn(await log.facts(job))) job.notes.push(msg('tree.torn-end', { session: header.id }))
  const compressed = !log.compressed
  return makeLog(path, header, compressed, () => encodeLines(inEvenChunks(log, job), compressed))
}

/** Frames are cut where chunks end, and every reading of the new log has to give the same bytes. */
async function* inEvenChunks(log: Log, job: Job): AsyncGenerator<Buffer> {
  const text = new ChunkReader(log.text())
  let lineBytes = 0
  try {
    while ((await text.peek()).length > 0) {
      const chunk = await collect(text.take(CHUNK_BYTES))
      lineBytes = chunk.includes(NEWLINE) ? 0 : lineBytes + chunk.length
      if (lineBytes > MAX_LINE_BYTES) throw new PackError('too-large', msg('tree.long-line', { path: log.path }))
      await job.advance()
      yield chunk
    }
  } finally {
    await text.close()
  }
}
