import fs from 'node:fs'
import { msg, type Text } from '../messages/message.js'
import { render } from '../messages/render.js'
import { borrowBuffer, CHUNK_BYTES, returnBuffer } from './buffers.js'
import type { Reading } from './chunks.js'
import { hasCode, withPath } from './errors.js'
import { noteAllocation } from './garbage.js'

/** The result of a file call, or undefined if the file or one of its folders is not there. */
export function unlessMissing<Result>(call: () => Result): Result | undefined {
  try {
    return call()
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined
    throw error
  }
}

export function statOf(path: string): fs.Stats | undefined {
  return unlessMissing(() => fs.statSync(path, { throwIfNoEntry: false }))
}

export function listFolder(path: string): fs.Dirent[] {
  return unlessMissing(() => fs.readdirSync(path, { withFileTypes: true })) ?? []
}

export type FileStats = Pick<fs.Stats, 'size' | 'mtimeMs' | 'ctimeMs' | 'birthtimeMs' | 'ino'>

/** For stats that are kept by the thousand: Node's own also hold four dates each. */
export function slimStats({ size, mtimeMs, ctimeMs, birthtimeMs, ino }: fs.Stats): FileStats {
  return { size, mtimeMs, ctimeMs, birthtimeMs, ino }
}

/** Changes whenever a file's content may have. */
export function fingerprintOf({ size, mtimeMs, ctimeMs, ino }: FileStats): string {
  return `${size}:${mtimeMs}:${ctimeMs}:${ino}`
}

export function isSameFile(left: FileStats, right: FileStats): boolean {
  return fingerprintOf(left) === fingerprintOf(right)
}

/** Opening a named pipe in the usual way waits for a writer, and no signal ends that wait. Windows lacks the flag. */
const READ_WITHOUT_WAITING = fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0)

/** For reads by offset. On a named pipe, those fail with ESPIPE. */
export function openToRead(path: string): number {
  return fs.openSync(path, READ_WITHOUT_WAITING)
}

export function withFile<Result>(path: string, use: (fd: number) => Result): Result {
  const fd = openToRead(path)
  try {
    return use(fd)
  } catch (error) {
    throw withPath(error, path)
  } finally {
    fs.closeSync(fd)
  }
}

/** Undefined for a plain file. */
export function whyNoFile(stats: fs.Stats): Text | undefined {
  if (stats.isFile()) return undefined
  if (stats.isDirectory()) return msg('system.EISDIR')
  return stats.isFIFO() ? msg('system.ESPIPE') : msg('system.ENXIO')
}

/** A pipe or a device has a size of 0, which must not pass for an empty file. */
function statsOfFile(fd: number): fs.Stats {
  const stats = fs.fstatSync(fd)
  const reason = whyNoFile(stats)
  if (reason) throw Object.assign(new Error(render(reason)), { code: 'EFTYPE', syscall: 'read', reason })
  return stats
}

export function sizeOfFile(fd: number): number {
  return statsOfFile(fd).size
}

/** All of a small file. Unlike `fs.readFileSync`, it neither waits on a named pipe nor reads a device for ever. */
export function readWhole(path: string): Buffer {
  return readWithStats(path).bytes
}

/** The stats are taken before the bytes are read. */
export function readWithStats(path: string): { stats: FileStats; bytes: Buffer } {
  return withFile(path, (fd) => {
    const stats = slimStats(statsOfFile(fd))
    return { stats, bytes: readAt(fd, 0, stats.size) }
  })
}

/** `length` bytes from `offset`, or fewer at the file's end; at the start of `buffer`, if one is given. */
export function readAt(fd: number, offset: number, length: number, buffer?: Buffer): Buffer {
  if (!buffer) noteAllocation(length)
  buffer ??= Buffer.allocUnsafe(length)
  let filled = 0
  while (filled < length) {
    const count = fs.readSync(fd, buffer, filled, length - filled, offset + filled)
    if (count === 0) break
    filled += count
  }
  return filled < buffer.length ? buffer.subarray(0, filled) : buffer
}

export function* readRange(fd: number, start: number, end: number, reading?: Reading): Generator<Buffer> {
  const buffer = reading?.transient ? borrowBuffer() : undefined
  try {
    for (let offset = start; offset < end;) {
      const chunk = readAt(fd, offset, Math.min(CHUNK_BYTES, end - offset), buffer)
      if (chunk.length === 0) return
      offset += chunk.length
      yield chunk
    }
  } finally {
    if (buffer) returnBuffer(buffer)
  }
}

export function* readFile(path: string, start = 0, end?: number, reading?: Reading): Generator<Buffer> {
  const fd = openToRead(path)
  try {
    yield* readRange(fd, start, end ?? sizeOfFile(fd), reading)
  } catch (error) {
    throw withPath(error, path)
  } finally {
    fs.closeSync(fd)
  }
}

/** For a search that another step follows, which reports what cannot be read. */
export function listIfReadable(path: string): fs.Dirent[] {
  try {
    return listFolder(path)
  } catch (error) {
    if (hasCode(error, 'EACCES', 'EPERM', 'EIO')) return []
    throw error
  }
}
