// Holds a new archive to the checks of those who will read it.
import fs from 'node:fs'
import { msg, type Text } from '../../messages/message.js'
import { Checksum, checksumOf } from '../../system/checksum.js'
import { type Chunks, TRANSIENT } from '../../system/chunks.js'
import { hasCode, messageOf, PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { openToRead, readFile, statOf } from '../../system/read.js'
import { ArchiveFile } from './archive-file.js'
import { damagedArchive, parseMetadata } from './metadata.js'

const LOCATION = msg('archive.new')
const TRY_ANOTHER_DISK = msg('archive.try-another-disk')

function refusal(error: unknown, hint: Text): unknown {
  if (!hasCode(error, 'bad-archive')) return error
  return new PackError('bad-archive', msg('archive.export-failed', { reason: messageOf(error) }), hint, {
    cause: error,
  })
}

/** Opens the file as restore would, and checks every entry's checksum. */
export async function readBackArchive(path: string, job: Job): Promise<void> {
  const fd = openToRead(path)
  try {
    await new ArchiveFile(fd, LOCATION).checkUnread(job)
  } catch (error) {
    throw refusal(error, TRY_ANOTHER_DISK)
  } finally {
    fs.closeSync(fd)
  }
}

/** Encrypted bytes cannot be opened without the secret key, so they are held to those that were written. */
export class WrittenBytes {
  readonly #checksum = new Checksum()

  async *watch(chunks: Chunks): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.#checksum.update(chunk)
      yield chunk
    }
  }

  async readBack(path: string, job: Job): Promise<void> {
    job.begin('Checking', statOf(path)?.size ?? 0)
    if ((await checksumOf(job.track(readFile(path, 0, undefined, TRANSIENT)))) === this.#checksum.hex) return
    throw refusal(damagedArchive(LOCATION, msg('archive.not-read-back')), TRY_ANOTHER_DISK)
  }
}

/** An entry of an archive that is being made. Only those that hold metadata need their bytes. */
export interface PlannedEntry {
  name: string
  size: number
  parts?: Buffer[]
}

/** For an archive that cannot be opened afterwards: all that its reader will check before it reads a log. */
export function checkMetadata(planned: PlannedEntry[]): void {
  const entries = planned.map(({ name, size }, index) => ({ name, size, offset: index }))
  try {
    parseMetadata(entries, ({ offset }) => Buffer.concat(planned[offset]?.parts ?? []), LOCATION)
  } catch (error) {
    throw refusal(error, msg('system.report-it'))
  }
}
