// Gives a log a new folder or title.
import { isTorn } from '../dsh/log/facts.js'
import { type Log, textOf } from '../dsh/log/log.js'
import { concat } from '../system/chunks.js'
import { jsonBytes } from '../system/json.js'
import { directoryPatches, type MapDirectory } from './directory-patches.js'
import { encodeLines, type Patch, patched } from './patch.js'

export interface LogChange {
  /** The header frame is kept if this is the log's own. */
  cwd: string | undefined
  /** Where each folder that the session changed into is now. */
  mapDirectory?: MapDirectory
  rename?: string
}

function titleLine(seq: number, title: string): Buffer {
  const data = { title, messageSeqs: [], source: { kind: 'user' } }
  return jsonBytes({ type: 'session/title', seq, time: Date.now(), data })
}

/**
 * Replaces the header and the frames that change directory, and appends a title, keeping every other byte. The body of
 * a damaged log stays as it is.
 */
export async function rewriteLog(log: Log, { cwd, mapDirectory, rename }: LogChange): Promise<Log> {
  const facts = await log.facts()
  const moved = log.header.cwd === cwd ? log : await log.withHeader({ ...log.header, cwd })
  if (facts.fault) return moved
  const patches = mapDirectory && facts.directories.length > 0 ? await directoryPatches(log, mapDirectory) : []
  if (rename === undefined) return patches.length > 0 ? moved.withBody(() => patched(log.body(), patches)) : moved

  // DSH keeps the complete lines of a torn tail, so they become a whole frame before anything follows them.
  const tornTail: Patch = {
    start: facts.wholeBytes - log.headerBytes,
    end: log.size - log.headerBytes,
    replace: (torn) => encodeLines(textOf(torn, log), log.compressed),
  }
  if (isTorn(facts) && patches.at(-1)?.end !== tornTail.end) patches.push(tornTail)
  const title = titleLine(facts.lastSeq + 1, rename)
  return moved.withBody(() => concat(patched(log.body(), patches), encodeLines([title], log.compressed)))
}
