import fs from 'node:fs'
import { FrameScanner, magicOffsets } from '../../frames/scanner.js'
import { msg } from '../../messages/message.js'
import type { Chunks } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import { type FileStats, isSameFile, readAt, readFile, slimStats, withFile } from '../../system/read.js'
import { NEWLINE } from './lines.js'

/** A file as it was at one instant. */
export interface HeldFile {
  size: number
  /** Only of a file on a disk. */
  stats?: FileStats
  /** Where its torn tail starts; its size if it has none. */
  tailStart(): number
  read(start: number, end: number): Chunks
}

/** DSH rolls back a failed write, which can take complete frames with it, so at least this much is held. */
const END_BYTES = 256 * 1024
const MAX_HELD_BYTES = 32 * 1024 * 1024
const ATTEMPTS = 10

function changed(path: string): PackError {
  return new PackError('log-changed', msg('dsh.log-changed', { path }))
}

/** Where the last complete frame or line ends. Undefined if there is none, or if the framing is corrupt. */
function wholeBytesIn(chunks: Iterable<Buffer>, compressed: boolean): number | undefined {
  const scanner = new FrameScanner()
  let [offset, lineEnd] = [0, 0]
  for (const chunk of chunks) {
    if (compressed) scanner.push(chunk)
    else if (chunk.includes(NEWLINE)) lineEnd = offset + chunk.lastIndexOf(NEWLINE) + 1
    offset += chunk.length
  }
  const { fault, wholeBytes } = scanner.result
  return fault ? undefined : wholeBytes || lineEnd || undefined
}

/**
 * Walking from a magic number near the end spares reading the whole log twice. The answer only decides how much is
 * held and where a backup cuts a range, so a number that is really frame data can cost space but never a byte.
 */
function findTailStart(path: string, end: Buffer, size: number): number {
  const compressed = path.endsWith('.zstd')
  const [from = end.length] = compressed ? magicOffsets(end) : [0]
  const near = wholeBytesIn([end.subarray(from)], compressed)
  if (near !== undefined) return size - end.length + from + near
  return wholeBytesIn(end.length === size ? [end] : readFile(path, 0, size), compressed) ?? size
}

/**
 * A log as it was at one instant, though DSH may append to it or cut its torn tail while it is read. Only the end of
 * a log ever changes, so that is taken at once and held, and the rest is read when it is wanted.
 */
export function openLiveLog(path: string): HeldFile {
  return withFile(path, (fd) => {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const stats = slimStats(fs.fstatSync(fd))
      const { size } = stats
      let heldFrom = Math.max(0, size - END_BYTES)
      let held = readAt(fd, heldFrom, size - heldFrom)
      const tailStart = heldFrom > 0 ? findTailStart(path, held, size) : undefined
      if (tailStart !== undefined && tailStart < heldFrom) {
        heldFrom = Math.max(tailStart, size - MAX_HELD_BYTES)
        held = readAt(fd, heldFrom, size - heldFrom)
      }
      if (held.length < size - heldFrom) continue
      if (!isSameFile(fs.fstatSync(fd), stats) && !held.equals(readAt(fd, heldFrom, held.length))) continue

      const read = (start: number, end: number): Iterable<Buffer> =>
        start >= heldFrom && start < end
          ? [held.subarray(start - heldFrom, end - heldFrom)]
          : readAround(path, held, heldFrom, start, end)
      return {
        size,
        stats,
        read,
        tailStart: () => tailStart ?? findTailStart(path, held, size),
      }
    }
    throw changed(path)
  })
}

function* readAround(path: string, held: Buffer, heldFrom: number, start: number, end: number): Generator<Buffer> {
  let offset = start
  const stableEnd = Math.min(end, heldFrom)
  for (const chunk of offset < stableEnd ? readFile(path, offset, stableEnd) : []) {
    offset += chunk.length
    yield chunk
  }
  if (offset < stableEnd) throw changed(path)
  if (offset < end) yield held.subarray(offset - heldFrom, end - heldFrom)
}
