// Gives what a file or a pipe holds as a file that can be read in any order.
import fs from 'node:fs'
import { msg, type Text } from '../messages/message.js'
import { ChunkReader, type Chunks, collect, concat } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { readFile, statOf } from '../system/read.js'
import { Spool } from '../system/spool.js'
import { decrypt, type DecryptionOptions } from './archive/age.js'
import { type FileKind, kindOf, START_BYTES, unknownFile } from './file-kind.js'
import { asDamage, checkUnpackedSize } from './tree/file-tree.js'

/** As in `x.tar.gz.age`. */
const MAX_LAYERS = 2

export interface Unwrapped {
  /** The caller closes it. */
  fd: number
  kind: Exclude<FileKind, 'age' | 'gzip'>
}

/** Piped, encrypted or gzipped input is copied to a private temporary file. */
export async function unwrap(
  input: string | Chunks,
  location: Text,
  options: DecryptionOptions,
  job: Job,
): Promise<Unwrapped> {
  const stats = typeof input === 'string' ? statOf(input) : undefined
  const path = typeof input === 'string' && stats?.isFile() ? input : undefined
  const piped = (): Chunks => (typeof input === 'string' ? fs.createReadStream(input) : input)
  const readers: ChunkReader[] = []
  let chunks: Chunks = job.track(path === undefined ? piped() : readFile(path))
  job.begin('Reading', stats?.size ?? 0)
  try {
    for (let layers = 0; layers <= MAX_LAYERS; layers++) {
      const reader = new ChunkReader(chunks)
      readers.push(reader)
      const start = await collect(reader.take(START_BYTES))
      const kind = kindOf(start)
      const bytes = concat([start], reader.take())
      if (kind === undefined) throw unknownFile(location, start)
      if (kind === 'age') chunks = decrypt(bytes, start, location, options)
      else if (kind === 'gzip') chunks = gunzip(bytes, location)
      else return { kind, fd: path !== undefined && layers === 0 ? fs.openSync(path, 'r') : await spooled(bytes) }
    }
    throw new PackError('not-a-source', msg('tree.other-packer', { location }))
  } finally {
    for (const reader of readers.reverse()) await reader.close()
  }
}

async function spooled(chunks: Chunks): Promise<number> {
  const spool = new Spool()
  try {
    for await (const chunk of chunks) spool.write(chunk)
  } catch (error) {
    spool.close()
    throw error
  }
  return spool.fd
}

async function* gunzip(packed: Chunks, location: Text): AsyncGenerator<Buffer> {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import('node:zlib'), import('node:stream')])
  const inflater = createGunzip({ chunkSize: 256 * 1024 })
  let size = 0
  try {
    // A failure reaches us through the inflater.
    for await (const chunk of pipeline(packed, inflater, () => {}) as AsyncIterable<Buffer>) {
      size += chunk.length
      checkUnpackedSize(location, size, inflater.bytesWritten)
      yield chunk
    }
  } catch (error) {
    throw asDamage(error, location)
  }
}
