// Mends a damaged log from a whole copy of the same session.
import { NEWLINE } from '../dsh/log/lines.js'
import type { AnyLog, Log } from '../dsh/log/log.js'
import { trimPadding } from '../dsh/log/padding.js'
import { FrameScanner, magicOffsets } from '../frames/scanner.js'
import { checksumOf } from '../system/checksum.js'
import { ChunkReader, collect, concat, slice } from '../system/chunks.js'
import { unique } from '../system/collections.js'

/** Enough of a frame to tell it from the others. */
const SAMPLE_BYTES = 64
const SEARCH_BYTES = 1024 * 1024

/** Gives a log whose header is damaged the body offset at which its frames line up with the whole copy's. */
export async function alignBody(damaged: AnyLog, whole: Log): Promise<AnyLog> {
  const start = await collect(slice(damaged.read(), 0, SEARCH_BYTES))
  if (!damaged.compressed) return damaged.with({ headerBytes: start.indexOf('\n') + 1 || start.length })
  const body = await collect(slice(whole.body(), 0, SEARCH_BYTES))
  const offsets = [...magicOffsets(start)]
  for (const offset of offsets) {
    const inBody =
      offset + SAMPLE_BYTES > start.length ? -1 : body.indexOf(start.subarray(offset, offset + SAMPLE_BYTES))
    if (inBody >= 0) return damaged.with({ headerBytes: Math.max(0, offset - inBody) })
  }
  return damaged.with({ headerBytes: offsets.find((offset) => offset > 0) ?? start.length })
}

/** In a plain log, lines stand for frames. */
function* startsIn(chunk: Buffer, compressed: boolean): Generator<number> {
  if (compressed) yield* magicOffsets(chunk)
  else for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) yield at + 1
}

async function frameEndsOf(log: AnyLog): Promise<number[]> {
  const ends: number[] = []
  const scanner = new FrameScanner({ onFrame: (end) => ends.push(end) })
  let offset = 0
  for await (const chunk of log.body()) {
    if (log.compressed) scanner.push(chunk)
    else for (const start of startsIn(chunk, false)) ends.push(offset + start)
    offset += chunk.length
  }
  return ends
}

interface Framed {
  log: AnyLog
  /** Where the frames of its body end. */
  ends: number[]
}

interface Frame {
  index: number
  end: number
  /** A checksum of its bytes. */
  key: string
}

/** Where one frame ends in the body of each copy. The two differ after a frame that names another folder. */
interface Joint {
  inWhole: number
  inDamaged: number
}

/** Where frames may end in a log whose frames cannot be walked. */
async function likelyEndsOf(log: AnyLog): Promise<number[]> {
  const ends: number[] = []
  let offset = 0
  for await (const chunk of log.body()) {
    for (const start of startsIn(chunk, log.compressed)) ends.push(offset + start)
    offset += chunk.length
  }
  return unique([...ends, offset]).filter((end) => end > 0)
}

async function* framesOf({ log, ends }: Framed): AsyncGenerator<Frame, undefined> {
  const body = new ChunkReader(log.body())
  let start = 0
  try {
    for (const [index, end] of ends.entries()) {
      yield { index, end, key: await checksumOf(body.take(end - start)) }
      start = end
    }
  } finally {
    await body.close()
  }
}

/** Finds frames of a log by their bytes, near an offset that moves forward. */
class NearbyFrames {
  readonly #frames: AsyncGenerator<Frame, undefined>
  readonly #held = new Map<string, Frame>()
  #readTo = 0
  #forgottenTo = 0

  constructor(log: Framed) {
    this.#frames = framesOf(log)
  }

  async find(key: string, offset: number): Promise<Frame | undefined> {
    while (this.#readTo < offset + SEARCH_BYTES) {
      const { value: frame } = await this.#frames.next()
      this.#readTo = frame?.end ?? Infinity
      if (frame) this.#held.set(frame.key, frame)
    }
    if (offset > this.#forgottenTo + 2 * SEARCH_BYTES) this.#forget(offset - SEARCH_BYTES)
    return this.#held.get(key)
  }

  async close(): Promise<void> {
    await this.#frames.return(undefined)
  }

  #forget(before: number): void {
    for (const { key, end } of this.#held.values()) if (end < before) this.#held.delete(key)
    this.#forgottenTo = before
  }
}

/** Frames hold `seq` and times, so two logs with the same frame share their history up to it. */
async function lastJoint(damaged: Framed, whole: Framed, mayShift: boolean): Promise<Joint> {
  const known = new NearbyFrames(whole)
  let joint: Joint = { inWhole: 0, inDamaged: 0 }
  try {
    for await (const { key, index, end } of framesOf(damaged)) {
      const twin = await known.find(key, end)
      if (!twin) continue
      // More frames before it than the whole copy has there would be the damaged copy's own.
      const fits = twin.end === end || (mayShift && index <= twin.index)
      if (fits) joint = { inWhole: twin.end, inDamaged: end }
    }
  } finally {
    await known.close()
  }
  return joint
}

/** Whether a frame starts after the joint where the whole copy has none. */
function hasOwnFrames(damaged: Framed, whole: Framed, { inWhole, inDamaged }: Joint): boolean {
  const knownStarts = new Set(whole.ends)
  const starts = damaged.ends.slice(0, -1).filter((start) => start > inDamaged)
  return starts.some((start) => !knownStarts.has(start - inDamaged + inWhole))
}

/** The whole copy up to the joint and the damaged one from there on, if that is a sound log. */
async function splice(damaged: AnyLog, whole: Log, { inWhole, inDamaged }: Joint): Promise<Log | undefined> {
  const restBytes = damaged.size - damaged.headerBytes - inDamaged
  if (restBytes < 0) return undefined
  const spliced = whole.with({
    size: whole.headerBytes + inWhole + restBytes,
    read: () => concat(slice(whole.read(), 0, whole.headerBytes + inWhole), slice(damaged.body(), inDamaged)),
  })
  const facts = await spliced.facts()
  return facts.fault ? trimPadding(spliced, facts) : spliced
}

/**
 * The whole copy's frames as far as the two logs agree, then the damaged one's later frames. Undefined if those do not
 * continue it cleanly. `hasWorkBeforeFault` says that the readable part already holds turns of its own.
 */
export async function heal(damaged: AnyLog, whole: Log, hasWorkBeforeFault: boolean): Promise<Log | undefined> {
  const ours: Framed = { log: damaged, ends: await likelyEndsOf(damaged) }
  const theirs: Framed = { log: whole, ends: await frameEndsOf(whole) }
  const joint = await lastJoint(ours, theirs, !hasWorkBeforeFault)
  const healed = await splice(damaged, whole, joint)
  if (healed || hasWorkBeforeFault) return healed

  // The damage may cover the whole copy's last frame.
  const wholeBytes = theirs.ends.at(-1) ?? 0
  const atEnd: Joint = { inWhole: wholeBytes, inDamaged: joint.inDamaged + wholeBytes - joint.inWhole }
  const continued = wholeBytes > joint.inWhole ? await splice(damaged, whole, atEnd) : undefined
  if (continued) return continued
  const isCovered = damaged.size - damaged.headerBytes <= atEnd.inDamaged
  return isCovered && !hasOwnFrames(ours, theirs, joint) ? whole : undefined
}
