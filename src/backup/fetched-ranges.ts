import type { Chunks, Reading } from '../system/chunks.js'
import type { Job } from '../system/job.js'
import { readRange } from '../system/read.js'
import { Spool } from '../system/spool.js'
import type { Origin } from './origin.js'
import { checkRanges, keyOf } from './ranges.js'
import type { Range } from './snapshot.js'

/** A remote's ranges, fetched in bulk and each only once. */
export class FetchedRanges {
  readonly #origin: Origin
  readonly #spool = new Spool()
  readonly #offsets = new Map<string, number>()
  readonly #damaged = new Set<string>()

  constructor(origin: Origin) {
    this.#origin = origin
  }

  /** Returns the keys of those that are not as they were stored. */
  async fetch(ranges: Range[], job: Job): Promise<Set<string>> {
    const isNew = (range: Range): boolean => !this.#offsets.has(keyOf(range)) && !this.#damaged.has(keyOf(range))
    const damaged = await checkRanges(this.#origin, ranges.filter(isNew), 'Fetching', job, {
      write: (chunk) => this.#spool.write(chunk),
      end: (range) => this.#offsets.set(keyOf(range), this.#spool.size - range[2]),
    })
    for (const key of damaged) this.#damaged.add(key)
    return new Set(ranges.map(keyOf).filter((key) => this.#damaged.has(key)))
  }

  /** Undefined if it has not been fetched. */
  read(range: Range, reading?: Reading): Chunks | undefined {
    const start = this.#offsets.get(keyOf(range))
    return start === undefined ? undefined : readRange(this.#spool.fd, start, start + range[2], reading)
  }

  close(): void {
    this.#spool.close()
  }
}
