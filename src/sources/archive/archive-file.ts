import fs from 'node:fs'
import { msg, type Text } from '../../messages/message.js'
import { Checksum } from '../../system/checksum.js'
import { type Reading, TRANSIENT } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import type { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { readRange } from '../../system/read.js'
import type { Catalog } from '../catalog/catalog.js'
import { fromCatalog, type StoredFiles } from '../catalog/from-catalog.js'
import type { OpenSource, Source } from '../source.js'
import { type ArchiveEntry, damagedArchive, readMetadata } from './metadata.js'

/** An open archive. The manifest was written before the files were read, so their sizes come from the trailer. */
export class ArchiveFile implements OpenSource, StoredFiles {
  readonly location: Text
  readonly entries: ReadonlyMap<string, ArchiveEntry>
  readonly #fd: number
  readonly #catalog: Catalog
  readonly #unread: Set<ArchiveEntry>
  #source: Source | undefined

  constructor(fd: number, location: Text) {
    const { catalog, entries } = readMetadata(fd, location)
    this.location = location
    this.entries = entries
    this.#fd = fd
    this.#unread = new Set(entries.values())
    this.#catalog = catalog
  }

  get source(): Source {
    this.#source ??= { ...fromCatalog(this.#catalog, this), checkUnread: (job) => this.checkUnread(job) }
    return this.#source
  }

  find(name: string): ReturnType<StoredFiles['find']> {
    const entry = this.entries.get(name)
    return entry && { path: name, size: entry.size, facts: entry.facts, read: (reading) => this.#read(entry, reading) }
  }

  damaged(cause: Text): PackError {
    return damagedArchive(this.location, cause)
  }

  async checkUnread(job: Job): Promise<void> {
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
    if (checksum.hex !== entry.checksum) throw this.damaged(msg('archive.entry-checksum', { file, offset }))
    this.#unread.delete(entry)
  }
}
