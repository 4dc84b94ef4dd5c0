import type { Reading } from '../../../system/chunks.js'
import type { Job } from '../../../system/job.js'
import { readRange } from '../../../system/read.js'
import { Spool } from '../../../system/spool.js'
import type { Packs, RangeFaults } from './packs.js'
import { keyOf, type Range } from './range.js'

/** Checked copies of ranges in a temporary file. Each is fetched once, in bulk, and can then be read in any order. */
export class FetchedRanges {
  readonly #packs: Packs
  readonly #spool = new Spool()
  readonly #offsets = new Map<string, number>()

  constructor(packs: Packs) {
    this.#packs = packs
  }

  fetch(ranges: Range[], job: Job): Promise<RangeFaults> {
    const wanted = ranges.filter((range) => !this.has(range))
    return this.#packs.check(wanted, 'Fetching', job, {
      write: (chunk) => this.#spool.write(chunk),
      accept: (range) => this.#offsets.set(keyOf(range), this.#spool.size - range[2]),
    })
  }

  has(range: Range): boolean {
    return this.#offsets.has(keyOf(range))
  }

  *read(ranges: Range[], reading?: Reading): Generator<Buffer> {
    for (const range of ranges) {
      const start = this.#offsets.get(keyOf(range))
      if (start === undefined) throw new Error(`Range ${keyOf(range)} has not been fetched.`)
      yield* readRange(this.#spool.fd, start, start + range[2], reading)
    }
  }

  close(): void {
    this.#spool.close()
  }
}
