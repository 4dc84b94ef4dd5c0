import type { AttachmentRef } from '../../dsh/attachments.js'
import type { HeldFile } from '../../dsh/log/live-log.js'
import type { Log } from '../../dsh/log/log.js'
import { msg } from '../../messages/message.js'
import { CHUNK_BYTES } from '../../system/buffers.js'
import { ChunkReader, type Chunks } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import type { SourceFile } from '../../system/source-file.js'
import { attachmentFile } from '../catalog/catalog.js'
import type { Sink } from '../copy/copy-source.js'
import type { SideDecoder } from '../copy/side-decoder.js'
import { UnreadableFile } from '../copy/unreadable-file.js'
import { MAX_ENTRY_BYTES } from './format.js'
import type { Trailer } from './schemas.js'
import type { AddEntry, Write } from './tar-writer.js'

type TrailerEntry = Trailer['entries'][number]

/** Adds files to a tar, and keeps what the trailer will say of them. */
export class ArchiveSink implements Sink {
  readonly entries: TrailerEntry[] = []
  readonly #add: AddEntry
  readonly #nameOf: (file: SourceFile) => string
  readonly #job: Job

  constructor(add: AddEntry, nameOf: (file: SourceFile) => string, job: Job) {
    this.#add = add
    this.#nameOf = nameOf
    this.#job = job
  }

  async addLog(log: Log, held: HeldFile, decoder: SideDecoder): Promise<void> {
    const { size } = held
    const chunks = await contentOf(held, (offset, { reason }) => {
      decoder.setFault(log.path, { offset, cause: msg('sources.rest-unread', { reason }) })
    })
    await this.#addEntry(this.#nameOf(log), size, (write) => decoder.copy(log.path, { size, chunks }, log, write))
  }

  async addFile(file: SourceFile, held: HeldFile): Promise<void> {
    const { path } = file
    const chunks = await contentOf(held, (offset, { code, reason }) => {
      this.#job.problems.push({ code, path, offset, message: msg('sources.cut-short', { path, offset, reason }) })
    })
    await this.#addBytes(this.#nameOf(file), held.size, chunks)
  }

  /** An attachment with zeros in it would spoil the archive, so a failure to read one ends the export. */
  async addAttachment({ sha256 }: AttachmentRef, held: HeldFile): Promise<void> {
    const name = attachmentFile(sha256)
    await this.#addBytes(name, held.size, held.read(0, held.size)).catch((error: unknown) => {
      if (!(error instanceof UnreadableFile)) throw error
      throw new PackError('log-changed', msg('sources.left-out', { path: name, reason: error.reason }))
    })
  }

  #addBytes(name: string, size: number, chunks: Chunks): Promise<void> {
    return this.#addEntry(name, size, async (write) => {
      for await (const chunk of this.#job.track(chunks)) await write(chunk)
    })
  }

  async #addEntry(file: string, size: number, fill: (write: Write) => Promise<void>): Promise<void> {
    if (size > MAX_ENTRY_BYTES) throw new UnreadableFile('too-large', msg('sources.too-large'))
    this.entries.push({ file, size, checksum: await this.#add(file, size, fill) })
  }
}

type OnFault = (offset: number, error: UnreadableFile) => void

/** The first chunk is read at once, so that a file which fails at its start is left out as a whole. */
async function contentOf(held: HeldFile, onFault: OnFault): Promise<Chunks> {
  const chunks = held.read(0, held.size)
  if (Array.isArray(chunks)) return chunks as Buffer[]
  const reader = new ChunkReader(chunks)
  await reader.peek()
  return orZeros(reader, held.size, onFault)
}

/** A tar states an entry's size before its bytes, so zeros stand for the rest of a file that fails half way. */
async function* orZeros(reader: ChunkReader, size: number, onFault: OnFault): AsyncGenerator<Buffer> {
  let offset = 0
  try {
    for await (const chunk of reader.take()) {
      offset += chunk.length
      yield chunk
    }
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error
    onFault(offset, error)
  } finally {
    await reader.close()
  }
  for (; offset < size; offset += CHUNK_BYTES) yield Buffer.alloc(Math.min(CHUNK_BYTES, size - offset))
}
