import { pack } from 'tar-stream'
import { Checksum } from '../../system/checksum.js'
import { PackError } from '../../system/errors.js'
import { PRIVATE_FILE } from '../../system/write.js'
import { MAX_ENTRY_BYTES } from './format.js'
import { paddingAfter, TAR_BLOCK } from './tar-index.js'

/** The producer may get this far ahead of the reader, so that small entries do not wait for each other. */
const MAX_AHEAD_BYTES = 128 * 1024

export type Write = (chunk: Buffer) => Promise<void> | undefined

/** Adds one entry, whose bytes `fill` writes, and returns their checksum. */
export type AddEntry = (name: string, size: number, fill: (write: Write) => Promise<void>) => Promise<string>

/** The tar that `produce` makes, which runs only as fast as the result is read. */
export async function* tarOf(mtime: Date, produce: (add: AddEntry) => Promise<void>): AsyncGenerator<Buffer> {
  const writer = new TarWriter(mtime)
  const producing = produce((...entry) => writer.add(...entry)).then(
    () => writer.finalize(),
    (error: Error) => writer.end(error),
  )
  try {
    for (let chunks; (chunks = await writer.take());) for (const chunk of chunks) yield chunk
  } finally {
    writer.end(new Error('Nothing reads the archive any more.'))
    await producing
  }
}

/** The producer and the reader take turns: one waits while the other runs. */
class TarWriter {
  readonly #tar = pack()
  readonly #mtime: Date
  readonly #made: Buffer[] = []
  /** Given to the tar, and not yet taken. */
  #aheadBytes = 0
  #ended: { error?: Error } | undefined
  #wakeReader = (): void => {}
  #wakeProducer = (): void => {}

  constructor(mtime: Date) {
    this.#mtime = mtime
    this.#tar.on('end', () => this.end())
    this.#tar.on('error', (error) => this.end(error))
    this.#tar.on('data', (chunk) => {
      this.#made.push(chunk as Buffer)
      if (this.#aheadBytes > MAX_AHEAD_BYTES) this.#wakeReader()
    })
  }

  async add(name: string, size: number, fill: (write: Write) => Promise<void>): Promise<string> {
    if (size > MAX_ENTRY_BYTES)
      throw new PackError(
        'too-large',
        `${name} is over the limit of 8 GiB a file.`,
        'Leave its session out of the selection.',
      )
    const checksum = new Checksum(size)
    const entry = this.#tar.entry({ name, size, mtime: this.#mtime, mode: PRIVATE_FILE, type: 'file' })
    entry.on('error', (error) => this.end(error))
    this.#aheadBytes += TAR_BLOCK + paddingAfter(size)
    await fill((chunk) => {
      checksum.update(chunk)
      entry.write(chunk)
      this.#aheadBytes += chunk.length
      return this.#aheadBytes > MAX_AHEAD_BYTES || this.#ended ? this.#waitForReader() : undefined
    })
    entry.end(null)
    return checksum.hex
  }

  finalize(): void {
    this.#tar.finalize()
  }

  end(error?: Error): void {
    this.#ended ??= { error }
    this.#wakeReader()
    this.#wakeProducer()
  }

  /** The next chunks, or undefined after the last. */
  async take(): Promise<Buffer[] | undefined> {
    if (this.#aheadBytes <= MAX_AHEAD_BYTES) this.#wakeProducer()
    if (!this.#ended && (this.#made.length === 0 || this.#aheadBytes <= MAX_AHEAD_BYTES))
      await new Promise<void>((resolve) => (this.#wakeReader = resolve))
    if (this.#ended?.error) throw this.#ended.error
    for (const { length } of this.#made) this.#aheadBytes -= length
    return this.#made.length > 0 ? this.#made.splice(0) : undefined
  }

  async #waitForReader(): Promise<void> {
    if (!this.#ended) await new Promise<void>((resolve) => (this.#wakeProducer = resolve))
    if (this.#ended) throw this.#ended.error!
  }
}
