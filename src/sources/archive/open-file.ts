// A tar states an entry's size before its bytes, and the manifest names every file before any is read. So a file of a
// root that fails or changes under the export is dealt with here, where it costs no other session.
import { isDeepStrictEqual } from 'node:util'
import { readHeader } from '../../dsh/log/header.js'
import type { OpenFile } from '../../dsh/log/live-log.js'
import type { LogEntry, StrayEntry } from '../catalog.js'
import { type Source, StoredSource } from '../source.js'
import { CHUNK_BYTES } from '../../system/buffers.js'
import { ChunkReader, collect, concat } from '../../system/chunks.js'
import { hasCode, reasonOf } from '../../system/errors.js'
import { isSystemError } from '../../system/system-errors.js'
import { MAX_ENTRY_BYTES } from './format.js'

export interface FileToArchive extends OpenFile {
  /** Set while it is read, if reading fails. Zeros then stand for the rest. */
  fault?: { offset: number; cause: string }
}

export interface LeftOut {
  code: 'vanished-log' | 'unreadable-log' | 'log-changed' | 'too-large'
  /** What to say after the file's name. */
  reason: string
}

function isFaultOfFile(error: unknown): boolean {
  return isSystemError(error) || hasCode(error, 'log-changed')
}

export async function openToArchive(source: Source, entry: LogEntry | StrayEntry): Promise<FileToArchive | LeftOut> {
  const isRoot = !(source instanceof StoredSource)
  try {
    const opened = source.open(entry.file)
    if (!opened) return { code: 'vanished-log', reason: 'was deleted before it could be read' }
    if (opened.size > MAX_ENTRY_BYTES)
      return { code: 'too-large', reason: 'is left out, because an archive holds no file of 8 GiB or more' }
    const isReadAndUnchanged = Array.isArray(opened.chunks) && opened.size === entry.size
    return !isRoot || isReadAndUnchanged ? opened : await guarded(opened, entry, source.catalog.compressed)
  } catch (error) {
    if (!isRoot || !isFaultOfFile(error)) throw error
    return { code: 'unreadable-log', reason: `is left out, because it cannot be read: ${reasonOf(error)}` }
  }
}

async function guarded(
  { size, chunks }: OpenFile,
  entry: LogEntry | StrayEntry,
  compressed: boolean,
): Promise<FileToArchive | LeftOut> {
  const reader = new ChunkReader(chunks)
  const start = await collect(reader.take('header' in entry ? entry.headerBytes : 0))
  if ('header' in entry) {
    const { header, headerBytes } = await readHeader(start, compressed, entry.header)
    if (headerBytes !== entry.headerBytes || !isDeepStrictEqual(header, entry.header)) {
      await reader.close()
      return { code: 'log-changed', reason: 'is left out, because it was replaced meanwhile. Export it again' }
    }
  }
  const file: FileToArchive = { size, chunks: [] }
  file.chunks = concat([start], restOrZeros(reader, start.length, file))
  return file
}

async function* restOrZeros(reader: ChunkReader, start: number, file: FileToArchive): AsyncGenerator<Buffer> {
  let offset = start
  try {
    for await (const chunk of reader.take()) {
      offset += chunk.length
      yield chunk
    }
  } catch (error) {
    if (!isFaultOfFile(error)) throw error
    file.fault = { offset, cause: `the rest could not be read for the export (${reasonOf(error)})` }
  } finally {
    await reader.close()
  }
  for (; offset < file.size; offset += CHUNK_BYTES) yield Buffer.alloc(Math.min(CHUNK_BYTES, file.size - offset))
}
