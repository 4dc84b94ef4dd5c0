import type { LogFacts } from '../dsh/facts.js'
import type { LogFormat } from '../dsh/layout.js'
import { type FactsOptions, readFacts } from '../dsh/read-facts.js'
import type { Chunks } from '../system/chunks.js'

const MAX_PENDING_LOGS = 12
const MAX_PENDING_BYTES = 4 * 1024 * 1024

type Write = (chunk: Buffer) => Promise<void> | void

/** `onEnd` gets the size of the last chunk, which the decoder may still be holding. */
async function* tee(chunks: Chunks, write: Write, onEnd: (bytes: number) => void): AsyncGenerator<Buffer> {
  let bytes = 0
  for await (const chunk of chunks) {
    await write(chunk)
    bytes = chunk.length
    yield chunk
  }
  onEnd(bytes)
}

/** Decodes logs while they are copied. The copy moves on to the next log while the thread pool finishes the last. */
export class SideDecoder {
  readonly #facts = new Map<string, LogFacts>()
  readonly #pending: { done: Promise<unknown>; bytes: number }[] = []
  #pendingBytes = 0

  /** Resolves once `write` has had every chunk. */
  async copy(log: LogFormat & FactsOptions & { file: string; chunks: Chunks }, write: Write): Promise<void> {
    let done!: Promise<unknown>
    const bytes = await new Promise<number>((copied, failed) => {
      done = readFacts(tee(log.chunks, write, copied), log, log).then((facts) => this.#facts.set(log.file, facts))
      done.catch(failed)
    })
    this.#pending.push({ done, bytes })
    this.#pendingBytes += bytes
    while (this.#pending.length > MAX_PENDING_LOGS || this.#pendingBytes > MAX_PENDING_BYTES) await this.#finishOldest()
  }

  /** The facts of every log, by file. */
  async finish(): Promise<Map<string, LogFacts>> {
    while (this.#pending.length > 0) await this.#finishOldest()
    return this.#facts
  }

  async #finishOldest(): Promise<void> {
    const { done, bytes } = this.#pending.shift()!
    this.#pendingBytes -= bytes
    await done
  }
}
