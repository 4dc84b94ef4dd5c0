import fs from 'node:fs'
import { FrameScanner } from '../frames/scanner.js'
import type { Chunks } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import { fingerprintOf, readAt, readFile, withFile } from '../system/read.js'
import { NEWLINE } from './lines.js'

/** Bytes whose number is known before they are read. */
export interface OpenFile {
  size: number
  chunks: Chunks
}

export interface LiveLog extends OpenFile {
  fingerprint: string
  /** Where its torn tail starts; its size if it has none. */
  tailStart(): number
  read(start: number, end: number): Iterable<Buffer>
}

const READ_WHOLE_BYTES = 2 * 1024 * 1024
/** DSH rolls back a failed write, which can take complete frames with it. */
const ROLLBACK_BYTES = 256 * 1024
const MAX_HELD_BYTES = 32 * 1024 * 1024
const ATTEMPTS = 10

function changed(path: string): PackError {
  return new PackError('log-changed', `${path} was rewritten while it was being read.`, 'Run the command again.')
}

function findTailStart(path: string, chunks: Iterable<Buffer>): number {
  if (path.endsWith('.zstd')) {
    const scanner = new FrameScanner()
    for (const chunk of chunks) scanner.push(chunk)
    const { fault, size, wholeBytes } = scanner.result
    return fault ? size : wholeBytes
  }
  let [offset, start] = [0, 0]
  for (const chunk of chunks) {
    if (chunk.includes(NEWLINE)) start = offset + chunk.lastIndexOf(NEWLINE) + 1
    offset += chunk.length
  }
  return start
}

/**
 * A log as it was at one instant, though DSH may append to it or cut its torn tail while it is read. Only the end of
 * a log ever changes, so that is taken at once and held, and the rest is read when it is wanted.
 */
export function openLiveLog(path: string): LiveLog {
  return withFile(path, (fd) => {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const stats = fs.fstatSync(fd)
      const [size, fingerprint] = [stats.size, fingerprintOf(stats)]
      const tailStart = size > READ_WHOLE_BYTES ? findTailStart(path, readFile(path, 0, size)) : undefined
      const heldFrom = Math.max(0, size - MAX_HELD_BYTES, (tailStart ?? 0) - ROLLBACK_BYTES)
      const held = readAt(fd, heldFrom, size - heldFrom)
      if (held.length < size - heldFrom) continue
      if (fingerprintOf(fs.fstatSync(fd)) !== fingerprint && !held.equals(readAt(fd, heldFrom, held.length))) continue

      const read = (start: number, end: number): Iterable<Buffer> => readAround(path, held, heldFrom, start, end)
      return {
        size,
        fingerprint,
        read,
        chunks: read(0, size),
        tailStart: () => tailStart ?? findTailStart(path, [held]),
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
