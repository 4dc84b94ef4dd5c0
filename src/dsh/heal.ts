// Mends a damaged log from a whole copy of the same session.
import { FrameScanner, magicOffsets } from '../frames/scanner.js'
import { checksumOf } from '../system/checksum.js'
import { ChunkReader, collect, concat, slice } from '../system/chunks.js'
import { NEWLINE } from './lines.js'
import { bodyOf, type LogCopy, readBodyFacts } from './log-copy.js'
import { trimPadding } from './padding.js'

/** Enough of a frame to tell it from the others. */
const SAMPLE_BYTES = 64
const SEARCH_BYTES = 1024 * 1024

/** Gives a log whose header is damaged the body offset at which its frames line up with the whole copy's. */
export async function alignBody(damaged: LogCopy, whole: LogCopy): Promise<LogCopy> {
  const start = await collect(slice(damaged.read(), 0, SEARCH_BYTES))
  if (!damaged.compressed) return { ...damaged, headerBytes: start.indexOf('\n') + 1 || start.length }
  const body = await collect(slice(bodyOf(whole), 0, SEARCH_BYTES))
  const offsets = [...magicOffsets(start)]
  for (const offset of offsets) {
    const inBody =
      offset + SAMPLE_BYTES > start.length ? -1 : body.indexOf(start.subarray(offset, offset + SAMPLE_BYTES))
    if (inBody >= 0) return { ...damaged, headerBytes: Math.max(0, offset - inBody) }
  }
  return { ...damaged, headerBytes: offsets.find((offset) => offset > 0) ?? start.length }
}

/** In a plain log, lines stand for frames. */
function* startsIn(chunk: Buffer, compressed: boolean): Generator<number> {
  if (compressed) yield* magicOffsets(chunk)
  else for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) yield at + 1
}

async function frameEndsOf(log: LogCopy): Promise<number[]> {
  const ends: number[] = []
  const scanner = new FrameScanner({ onFrame: (end) => ends.push(end) })
  let offset = 0
  for await (const chunk of bodyOf(log)) {
    if (log.compressed) scanner.push(chunk)
    else for (const start of startsIn(chunk, false)) ends.push(offset + start)
    offset += chunk.length
  }
  return ends
}

/** Frames hold `seq` and times, so two logs with the same frame at the same offset share their history up to it. */
async function lastSharedEnd(damaged: LogCopy, whole: LogCopy, ends: number[]): Promise<number> {
  const [ours, theirs] = [new ChunkReader(bodyOf(damaged)), new ChunkReader(bodyOf(whole))]
  let shared = 0
  for (const [index, end] of ends.entries()) {
    const length = end - (ends[index - 1] ?? 0)
    if ((await checksumOf(ours.take(length))) === (await checksumOf(theirs.take(length)))) shared = end
  }
  await Promise.all([ours.close(), theirs.close()])
  return shared
}

async function hasOwnFrames(damaged: LogCopy, from: number, ends: number[]): Promise<boolean> {
  const knownStarts = new Set([0, ...ends])
  let offset = from
  for await (const chunk of slice(bodyOf(damaged), from)) {
    for (const at of startsIn(chunk, damaged.compressed)) if (!knownStarts.has(offset + at)) return true
    offset += chunk.length
  }
  return false
}

/**
 * The whole copy's frames as far as the two logs agree, then the damaged one's later frames. Undefined if those do not
 * continue it cleanly. `hasWorkBeforeFault` says that the readable part already holds turns of its own.
 */
export async function heal(
  damaged: LogCopy,
  whole: LogCopy,
  hasWorkBeforeFault: boolean,
): Promise<LogCopy | undefined> {
  const ends = await frameEndsOf(whole)
  const shared = await lastSharedEnd(damaged, whole, ends)
  const damagedBytes = damaged.size - damaged.headerBytes
  const wholeBytes = ends.at(-1) ?? 0

  for (const joint of new Set([shared, wholeBytes])) {
    if (joint > damagedBytes) continue
    const spliced: LogCopy = {
      ...whole,
      size: whole.headerBytes + damagedBytes,
      read: () => concat(slice(whole.read(), 0, whole.headerBytes + joint), slice(bodyOf(damaged), joint)),
    }
    const facts = await readBodyFacts(spliced)
    const clean = facts.fault ? await trimPadding(spliced, facts) : spliced
    if (clean && (joint === shared || !hasWorkBeforeFault)) return clean
  }
  const losesNothing = damagedBytes <= wholeBytes && !hasWorkBeforeFault && !(await hasOwnFrames(damaged, shared, ends))
  return losesNothing ? whole : undefined
}
