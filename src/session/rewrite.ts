// Gives a log a new folder, title or last events.
import { isTorn } from '../dsh/log/facts.js'
import { type Log, textOf } from '../dsh/log/log.js'
import { concat } from '../system/chunks.js'
import { jsonBytes } from '../system/json.js'
import { directoryPatches, type MapDirectory } from './directory-patches.js'
import { encodeLines, type Patch, patched } from './patch.js'

/** An event that has yet to be given its `seq`. */
export interface NewEvent {
  type: string
  time: number
  data: object
}

export interface LogChange {
  /** The header frame is kept if this is the log's own. */
  cwd: string | undefined
  /** Where each folder that the session changed into is now. */
  mapDirectory?: MapDirectory
  rename?: string
  /** When that title was given. The default is now. */
  renamedAt?: number
  /** To append, before the title. */
  events?: NewEvent[]
}

function titleEvent(title: string, time = Date.now()): NewEvent {
  return { type: 'session/title', time, data: { title, messageSeqs: [], source: { kind: 'user' } } }
}

/**
 * Replaces the header and the frames that change directory, and appends events, keeping every other byte. The body of
 * a damaged log stays as it is.
 */
export async function rewriteLog(log: Log, change: LogChange): Promise<Log> {
  const { cwd, mapDirectory, rename, renamedAt, events = [] } = change
  const facts = await log.facts()
  const moved = log.header.cwd === cwd ? log : await log.withHeader({ ...log.header, cwd })
  if (facts.fault) return moved
  const patches = mapDirectory && facts.directories.length > 0 ? await directoryPatches(log, mapDirectory) : []
  const appended = rename === undefined ? events : [...events, titleEvent(rename, renamedAt)]
  if (appended.length === 0) return patches.length > 0 ? moved.withBody(() => patched(log.body(), patches)) : moved

  // DSH keeps the complete lines of a torn tail, so they become a whole frame before anything follows them.
  const tornTail: Patch = {
    start: facts.wholeBytes - log.headerBytes,
    end: log.size - log.headerBytes,
    replace: (torn) => encodeLines(textOf(torn, log), log.compressed),
  }
  if (isTorn(facts) && patches.at(-1)?.end !== tornTail.end) patches.push(tornTail)
  const lines = appended.map(({ type, time, data }, at) => jsonBytes({ type, seq: facts.lastSeq + 1 + at, time, data }))
  return moved.withBody(() => concat(patched(log.body(), patches), encodeLines(lines, log.compressed)))
}
