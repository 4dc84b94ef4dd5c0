import type { LogFormat } from '../../dsh/layout.js'
import type { LogFacts } from '../../dsh/log/facts.js'
import { type FactsOptions, readFacts } from '../../dsh/log/read-facts.js'
import { CHUNK_BYTES } from '../../system/buffers.js'
import { type Chunks, join } from '../../system/chunks.js'
import { awaitedLater } from '../../system/concurrency.js'
import type { Job } from '../../system/job.js'

/** The decoder may still be holding a chunk of each. */
const MAX_PENDING_LOGS = 20

type Write = (chunk: Buffer) => Promise<void> | void

/** Decodes logs while they are copied. The copy moves on to the next log while the thread pool finishes the last. */
export class SideDecoder {
  readonly #job: Job
  readonly #facts = new Map<string, LogFacts>()
  readonly #faults = new Map<string, LogFacts['fault']>()
  readonly #pending: { file: string; facts: Promise<LogFacts> }[] = []

  constructor(job: Job) {
    this.#job = job
  }

  /** Resolves once `write` has had every chunk. A log that fails to be read is forgotten. */
  async copy(
    file: string,
    { size, chunks }: { size: number; chunks: Chunks },
    log: LogFormat & FactsOptions,
    write: Write,
  ): Promise<void> {
    if (size <= CHUNK_BYTES) {
      const parts: Buffer[] = []
      for await (const chunk of chunks) parts.push(chunk)
      for (const part of parts) await write(part)
      this.#pending.push({ file, facts: awaitedLater(readFacts([join(parts)], log, log)) })
      await this.#job.advance(size)
    } else {
      let facts!: Promise<LogFacts>
      await new Promise<void>((copied, failed) => {
        facts = readFacts(this.#tee(chunks, write, copied), log, log)
        facts.catch(failed)
      })
      this.#pending.push({ file, facts })
    }
    if (this.#pending.length > MAX_PENDING_LOGS) await this.#finishOldest()
  }

  /** Names the true cause of what will look like damage. */
  setFault(file: string, fault: LogFacts['fault']): void {
    this.#faults.set(file, fault)
  }

  /** The facts of every log, by file. */
  async finish(): Promise<Map<string, LogFacts>> {
    while (this.#pending.length > 0) await this.#finishOldest()
    return this.#facts
  }

  async *#tee(chunks: Chunks, write: Write, onEnd: () => void): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      await write(chunk)
      await this.#job.advance(chunk.length)
      yield chunk
    }
    onEnd()
  }

  async #finishOldest(): Promise<void> {
    const { file, facts } = this.#pending.shift()!
    const found = await facts
    this.#facts.set(file, this.#faults.has(file) ? { ...found, fault: this.#faults.get(file) } : found)
  }
}
