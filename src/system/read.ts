import fs from 'node:fs'
import { hasCode } from './errors.js'
import { noteAllocation } from './garbage.js'

const CHUNK_BYTES = 256 * 1024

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

/** Changes whenever a file's content may have. */
export function fingerprintOf({ size, mtimeMs, ctimeMs, ino }: fs.Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}:${ino}`
}

export function withFile<Result>(path: string, use: (fd: number) => Result): Result {
  const fd = fs.openSync(path, 'r')
  try {
    return use(fd)
  } finally {
    fs.closeSync(fd)
  }
}

/** `length` bytes from `offset`, or fewer at the file's end. */
export function readAt(fd: number, offset: number, length: number): Buffer {
  noteAllocation(length)
  const buffer = Buffer.allocUnsafe(length)
  let filled = 0
  while (filled < length) {
    const count = fs.readSync(fd, buffer, filled, length - filled, offset + filled)
    if (count === 0) return buffer.subarray(0, filled)
    filled += count
  }
  return buffer
}

export function* readRange(fd: number, start: number, end: number): Generator<Buffer> {
  for (let offset = start; offset < end;) {
    const chunk = readAt(fd, offset, Math.min(CHUNK_BYTES, end - offset))
    if (chunk.length === 0) return
    offset += chunk.length
    yield chunk
  }
}

export function* readFile(path: string, start = 0, end?: number): Generator<Buffer> {
  const fd = fs.openSync(path, 'r')
  try {
    yield* readRange(fd, start, end ?? fs.fstatSync(fd).size)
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
