// Finds, checks and reads ranges, wherever pruning has moved them.
import { msg } from '../../../messages/message.js'
import { type Reading, TRANSIENT } from '../../../system/chunks.js'
import { flatten, keyBy, memoize, sum } from '../../../system/collections.js'
import { type Job, type Phase } from '../../../system/job.js'
import { damagedFile, faultOfError, type FileFault, type Read } from './fault.js'
import { readTable, type Table } from './merged-pack.js'
import { isPackName, packName, tableBytesOf } from './names.js'
import type { Origin } from './origin.js'
import { keyOf, type Range } from './range.js'
import { type Placed, type RangeSink, type Span, SpanCheck, spansOf } from './span-check.js'

/** Ranges this close are fetched in one read. */
const MAX_GAP_BYTES = 128 * 1024

export const BAD_RANGE = msg('repository.bad-range')

/** What is wrong with each range that cannot be had, by its key. */
export type RangeFaults = Map<string, FileFault>

export class Packs {
  readonly origin: Origin
  readonly #nameOf = memoize(packName)
  readonly #tables = new Map<string, Read<Table>>()
  /** The places that have been tried in vain, by file and offset. */
  readonly #failed = new Map<string, FileFault>()

  constructor(origin: Origin) {
    this.origin = origin
  }

  get names(): string[] {
    return [...this.origin.files.keys()].filter(isPackName)
  }

  /** Returns the faults of the merged packs whose table cannot be had. */
  async loadTables(): Promise<FileFault[]> {
    const faults: FileFault[] = []
    for (const name of this.names) {
      const tableBytes = tableBytesOf(name)
      if (tableBytes === undefined) continue
      const table = this.#tables.get(name) ?? (await readTable(this.origin, name, tableBytes))
      this.#tables.set(name, table)
      if (table.fault) faults.push(table.fault)
    }
    return faults
  }

  /** Each listed pack that is long enough to hold the range, by the tables that are loaded. Usually there is one. */
  placesOf(range: Range): Placed[] {
    const [pack, offset, length] = range
    const places: Placed[] = [{ range, name: this.#nameOf(pack), start: offset, end: offset + length }]
    const key = this.#tables.size > 0 ? keyOf(range) : ''
    for (const [name, table] of this.#tables) {
      const start = table.value?.get(key)
      if (start !== undefined) places.push({ range, name, start, end: start + length })
    }
    return places.filter(({ name, end }) => end <= (this.origin.files.get(name) ?? 0))
  }

  /** The ranges that no listed pack holds, from the listing alone. */
  async absent(ranges: Range[]): Promise<RangeFaults> {
    const { homeless } = await this.#locate(ranges)
    return this.#faultsOf(homeless)
  }

  /** Reads every range once, in the order of its pack. If a prune has moved some meanwhile, it follows them. */
  async check(ranges: Range[], phase: Phase, job: Job, sink?: RangeSink): Promise<RangeFaults> {
    let pending = ranges
    for (;;) {
      const { places, homeless } = await this.#locate(pending)
      const failed = places.length > 0 ? await this.checkPlaces(places, phase, job, sink) : []
      pending = [...homeless, ...failed]
      if (failed.length > 0) continue
      if (pending.length === 0 || !(await this.#havePacksChanged())) return this.#faultsOf(pending)
    }
  }

  /** The ranges in order. Once a bad one has passed, it throws `fail(…)`. */
  async *read(ranges: Range[], fail: (fault: FileFault) => Error, reading?: Reading): AsyncGenerator<Buffer> {
    const { places, homeless } = await this.#locate(ranges)
    if (homeless[0]) throw fail(this.#faultOf(homeless[0]))
    for (const { name, start, end, places: inSpan } of spansOf(places, 0)) {
      const check = new SpanCheck(inSpan, start)
      try {
        for await (const chunk of this.origin.stream(name, start, end - start, reading)) {
          check.push(chunk)
          yield chunk
        }
      } catch (error) {
        throw fail(faultOfError(name, error))
      }
      if (check.damaged.length + check.unread.length > 0) throw fail(damagedFile(name, BAD_RANGE))
    }
  }

  async #locate(ranges: Range[]): Promise<{ places: Placed[]; homeless: Range[] }> {
    const places: Placed[] = []
    const homeless: Range[] = []
    let hasLoadedTables = false
    for (const range of ranges) {
      let place = this.#untriedPlaceOf(range)
      if (!place && !hasLoadedTables) {
        await this.loadTables()
        hasLoadedTables = true
        place = this.#untriedPlaceOf(range)
      }
      if (place) places.push(place)
      else homeless.push(range)
    }
    return { places, homeless }
  }

  #untriedPlaceOf(range: Range): Placed | undefined {
    return this.placesOf(range).find((place) => this.#failed.size === 0 || !this.#failed.has(keyOfPlace(place)))
  }

  /** Reads these very places, and returns the ranges that failed there. */
  async checkPlaces(places: Placed[], phase: Phase, job: Job, sink?: RangeSink): Promise<Range[]> {
    const byPack = Map.groupBy(places, ({ name }) => name).values()
    const spans = spansOf(flatten(byPack, inPackOrder), MAX_GAP_BYTES)
    job.begin(
      phase,
      sum(spans, ({ start, end }) => end - start),
    )
    const failed: Range[] = []
    for (const span of spans) {
      for (const [place, fault] of await this.#checkSpan(span, job, sink)) {
        this.#failed.set(keyOfPlace(place), fault)
        failed.push(place.range)
      }
    }
    return failed
  }

  async #checkSpan({ name, start, end, places }: Span, job: Job, sink?: RangeSink): Promise<Map<Placed, FileFault>> {
    const check = new SpanCheck(places, start, sink)
    let readFault = damagedFile(name, msg('repository.cut-short'))
    let isInStore = true
    try {
      for await (const chunk of this.origin.stream(name, start, end - start, TRANSIENT)) {
        // A failure of the sink, such as a full disk, says nothing about the pack.
        isInStore = false
        check.push(chunk)
        await job.advance(chunk.length)
        isInStore = true
      }
    } catch (error) {
      if (!isInStore) throw error
      readFault = faultOfError(name, error)
    }
    return new Map([
      ...check.damaged.map((place) => [place, damagedFile(name, BAD_RANGE)] as const),
      ...check.unread.map((place) => [place, readFault] as const),
    ])
  }

  async #havePacksChanged(): Promise<boolean> {
    const known = new Set(this.names)
    await this.origin.refresh()
    return this.names.some((name) => !known.has(name))
  }

  #faultsOf(ranges: Range[]): RangeFaults {
    return new Map(ranges.map((range) => [keyOf(range), this.#faultOf(range)]))
  }

  #faultOf(range: Range): FileFault {
    const [place] = this.placesOf(range)
    const failure = place && this.#failed.get(keyOfPlace(place))
    if (failure) return failure
    const name = packName(range[0])
    if (this.origin.files.has(name)) return damagedFile(name, msg('repository.cut-short'))
    // The range may well be in a merged pack whose table cannot be had.
    const tableFault = [...this.#tables.values()].find(({ fault }) => fault && this.origin.files.has(fault.name))?.fault
    return tableFault ?? { kind: 'missing', name }
  }
}

function keyOfPlace({ name, start }: Placed): string {
  return `${name}@${start}`
}

/** The places of one pack, each once. */
export function inPackOrder(places: Placed[]): Placed[] {
  return [...keyBy(places, ({ start }) => start).values()].sort((a, b) => a.start - b.start)
}

/** One fault a file. */
export function distinctFaults(faults: Iterable<FileFault>): FileFault[] {
  return [...keyBy(faults, ({ name }) => name).values()]
}
