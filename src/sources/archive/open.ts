import fs from 'node:fs'
import { msg, type Text } from '../../messages/message.js'
import { ChunkReader, type Chunks, collect, concat } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { readAt, readFile, statOf, withFile } from '../../system/read.js'
import { Spool } from '../../system/spool.js'
import { decrypt, type DecryptionOptions, isEncrypted } from './age.js'
import { ArchiveFile } from './archive-file.js'
import { MANIFEST } from './format.js'
import { damagedArchive } from './metadata.js'
import { TAR_BLOCK } from './tar-index.js'

/** Either mark is enough, so that an archive with a flipped bit in one is called damaged rather than foreign. */
function isTar(start: Buffer): boolean {
  return start.toString('latin1').startsWith(`${MANIFEST}\0`) || start.toString('latin1', 257, 262) === 'ustar'
}

export function looksLikeArchive(path: string): boolean {
  const start = withFile(path, (fd) => readAt(fd, 0, TAR_BLOCK))
  return isTar(start) || isEncrypted(start)
}

function notAnArchive(location: Text, start: Buffer): PackError {
  const fail = (text: Text): PackError => new PackError('not-a-source', text)
  if (start.length === 0) return damagedArchive(location, msg('archive.empty'))
  if (start[0] === 0xff && start[1] === 0xfe) return fail(msg('archive.utf-16', { location }))
  if (start.includes('BEGIN AGE ENCRYPTED FILE')) return fail(msg('archive.armored', { location }))
  return fail(msg('archive.not-one', { location }))
}

/** Piped or encrypted input is first copied to a private temporary file. */
export async function openArchive(input: string | Chunks, options: DecryptionOptions, job: Job): Promise<ArchiveFile> {
  const location = typeof input === 'string' ? input : msg('archive.piped')
  const stats = typeof input === 'string' ? statOf(input) : undefined
  const reader = new ChunkReader(
    typeof input !== 'string' ? input : stats?.isFile() ? readFile(input) : fs.createReadStream(input),
  )
  let fd: number | undefined
  try {
    const start = await collect(reader.take(TAR_BLOCK))
    if (!isTar(start) && !isEncrypted(start)) throw notAnArchive(location, start)
    if (typeof input === 'string' && stats?.isFile() && !isEncrypted(start)) fd = fs.openSync(input, 'r')
    else {
      job.begin('Reading', stats?.size ?? 0)
      const bytes = job.track(concat([start], reader.take()))
      const spool = new Spool()
      fd = spool.fd
      for await (const chunk of isEncrypted(start) ? decrypt(bytes, start, location, options) : bytes)
        spool.write(chunk)
    }
    return new ArchiveFile(fd, location)
  } catch (error) {
    if (fd !== undefined) fs.closeSync(fd)
    throw error
  } finally {
    await reader.close()
  }
}
