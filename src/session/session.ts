import type { Header } from '../dsh/log/header.js'
import type { Log } from '../dsh/log/log.js'
import { numberIn, titleIn } from '../dsh/storage/cache-record.js'
import type { CacheEntry } from '../dsh/storage/cache.js'
import { sum } from '../system/collections.js'

export interface SessionParts {
  /** Lowest generation first; at least one. */
  logs: Log[]
  /** When a log was last written, in milliseconds since 1970. */
  modifiedAt: number
  mark?: 'archived' | 'pinned'
  /** Called at most once, and only if the entries are needed: in a root they cost a file each. */
  readCache: () => CacheEntry[]
}

/** A conversation with all its generations, from whatever source. It never changes. */
export class Session {
  readonly id: string
  readonly logs: Log[]
  /** The generation that DSH reads. */
  readonly top: Log
  readonly modifiedAt: number
  readonly mark: SessionParts['mark']
  readonly #readCache: () => CacheEntry[]
  #cache: CacheEntry[] | undefined

  constructor({ logs, modifiedAt, mark, readCache }: SessionParts) {
    const top = logs.at(-1)
    if (!top) throw new RangeError('A session needs a log.')
    this.id = top.header.id
    this.logs = logs
    this.top = top
    this.modifiedAt = modifiedAt
    this.mark = mark
    this.#readCache = readCache
  }

  get header(): Header {
    return this.top.header
  }

  /** Its entries in DSH's cache, the newer layout's first. */
  get cache(): CacheEntry[] {
    this.#cache ??= this.#readCache()
    return this.#cache
  }

  /** As far as it is known without decoding. */
  get title(): string | undefined {
    return this.top.knownFacts?.title?.text ?? titleIn(this.cache[0]?.record)
  }

  /** As far as it is known without decoding. */
  get turns(): number | undefined {
    return this.top.knownFacts?.turns ?? numberIn(this.cache[0]?.record, 'sessionStats', 'turns')
  }

  /** The last prompt or, if none is known, the last write. */
  get lastUsed(): number {
    return numberIn(this.cache[0]?.record, 'sessionListMetadata', 'lastPromptAt') ?? this.modifiedAt
  }

  get size(): number {
    return sum(this.logs, ({ size }) => size)
  }

  with(changes: Partial<SessionParts>): Session {
    const { logs, modifiedAt, mark } = this
    return new Session({ logs, modifiedAt, mark, readCache: () => this.cache, ...changes })
  }
}
