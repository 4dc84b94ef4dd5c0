// Gives a log a new folder or title.
import { type Chunks, slice, TRANSIENT } from '../system/chunks.js'
import { jsonBytes } from '../system/json.js'
import { directoryPatches, type MapDirectory } from './directory-patches.js'
import type { LogFacts } from '../dsh/log/facts.js'
import { encodeHeader, type Header } from '../dsh/log/header.js'
import { type LogCopy, textOf } from '../dsh/log/log-copy.js'
import { encodeLines, type Patch, patched, shifted } from './patch.js'

export interface LogChange {
  /** The header frame is kept if this is the log's own. */
  cwd: string | undefined
  /** Where each folder that the session changed into is now. */
  mapDirectory?: MapDirectory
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

interface Rewrite {
  log: LogCopy
  facts: LogFacts
  header: Header
  mapDirectory?: MapDirectory
  /** A line to append. */
  appended?: Buffer
}

function titleLine(seq: number, title: string): Buffer {
  const data = { title, messageSeqs: [], source: { kind: 'user' } }
  return jsonBytes({ type: 'session/title', seq, time: Date.now(), data })
}

/**
 * Replaces the header and the frames that change directory, and appends a title, keeping every other byte. The body of
 * a damaged log stays as it is.
 */
export function rewriteLog(log: LogCopy, facts: LogFacts, { cwd, mapDirectory, rename }: LogChange): RewrittenLog {
  const header = log.header!.cwd === cwd ? log.header! : { ...log.header!, cwd }
  const rewrite: Rewrite = { log, facts, header }
  let newFacts = facts
  if (!facts.fault && facts.directories.length > 0) rewrite.mapDirectory = mapDirectory
  if (!facts.fault && rename !== undefined) {
    const seq = facts.lastSeq + 1
    rewrite.appended = titleLine(seq, rename)
    newFacts = { ...facts, lastSeq: seq, title: { seq, text: rename } }
  }
  return { header, compressed: log.compressed, size: log.size, facts: newFacts, content: () => contentOf(rewrite) }
}

async function bodyPatches({ log, facts, mapDirectory, appended }: Rewrite): Promise<Patch[]> {
  const patches = mapDirectory ? await directoryPatches(log, mapDirectory) : []
  // DSH keeps the complete lines of a torn tail, so they become a whole frame before anything follows them.
  const tornTail: Patch = {
    start: facts.wholeBytes - log.headerBytes,
    end: log.size - log.headerBytes,
    replace: (torn) => encodeLines(textOf(torn, log), log.compressed),
  }
  const isLeftTorn = tornTail.start < tornTail.end && patches.at(-1)?.end !== tornTail.end
  return appended && isLeftTorn ? [...patches, tornTail] : patches
}

async function* contentOf(rewrite: Rewrite): AsyncGenerator<Buffer> {
  const { log, header, appended } = rewrite
  const patches = await bodyPatches(rewrite)
  const isNewHeader = header !== log.header
  if (isNewHeader) yield await encodeHeader(header, log.compressed)
  const keptFrom = isNewHeader ? log.headerBytes : 0
  if (patches.length === 0) yield* slice(log.read(TRANSIENT), keptFrom)
  else yield* patched(slice(log.read(), keptFrom), shifted(patches, log.headerBytes - keptFrom))
  if (appended) yield* encodeLines([appended], log.compressed)
}
