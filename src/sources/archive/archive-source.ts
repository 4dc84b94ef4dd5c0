import fs from 'node:fs'
import type { LogFacts } from '../../dsh/log/facts.js'
import type { OpenFile } from '../../dsh/log/live-log.js'
import type { Catalog } from '../catalog.js'
import { StoredSource } from '../source.js'
import type { Text } from '../../messages/message.js'
import { Checksum } from '../../system/checksum.js'
import { type Reading, TRANSIENT } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import type { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { readRange } from '../../system/read.js'
import { type ArchiveEntry, damagedArchive, readMetadata } from './metadata.js'

export class ArchiveSource extends StoredSource {
  readonly location: string
  readonly isRemote = false
  catalog: Catalog
  readonly entries: ReadonlyMap<string, ArchiveEntry>
  readonly #fd: number
  readonly #unread: Set<ArchiveEntry>

  constructor(fd: number, location: string) {
    super()
    const { catalog, entries } = readMetadata(fd, location)
    this.location = location
    this.catalog = catalog
    this.entries = entries
    this.#fd = fd
    this.#unread = new Set(entries.values())
  }

  open(file: string, reading?: Reading): OpenFile | undefined {
    const entry = this.entries.get(file)
    return entry && { size: entry.size, chunks: this.#read(entry, reading) }
  }

  factsOf(file: string): LogFacts | undefined {
    return this.entries.get(file)?.facts
  }

  damaged(cause: Text): PackError {
    return damagedArchive(this.location, cause)
  }

  override async checkUnread(job: Job): Promise<void> {
    if (this.#unread.size > 0)
      job.begin(
        'Checking',
        sum(this.#unread, ({ size }) => size),
      )
    for (const entry of this.#unread) await job.drain(this.#read(entry, TRANSIENT))
  }

  close(): void {
    fs.closeSync(this.#fd)
  }

  *#read(entry: ArchiveEntry, reading?: Reading): Generator<Buffer> {
    const { file, offset, size } = entry
    const checksum = new Checksum()
    for (const chunk of readRange(this.#fd, offset, offset + size, reading)) {
      checksum.update(chunk)
      yield chunk
    }
    if (checksum.hex !== entry.checksum) throw this.damaged(`its entry ${file}, at byte ${offset}, fails its checksum`)
    this.#unread.delete(entry)
  }
}
