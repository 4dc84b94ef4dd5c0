// Reading and checking many ranges, pack by pack.
import { Checksum } from '../system/checksum.js'
import { ChunkReader, type Chunks, drain } from '../system/chunks.js'
import { groupBy } from '../system/collections.js'
import type { Job } from '../system/job.js'
import { type Origin, packName } from './origin.js'
import { SEAL_BYTES } from './seal.js'
import { lengthOf, type Range } from './snapshot.js'
import { untilBadSector } from './stores/store.js'

/** Ranges this close are fetched in one read. */
const MAX_GAP_BYTES = 128 * 1024

export function keyOf([pack, offset]: Range): string {
  return `${pack}@${offset}`
}

export function packOfKey(key: string): string {
  return key.slice(0, key.indexOf('@'))
}

function distinct(ranges: Iterable<Range>): Range[] {
  return [...new Map([...ranges].map((range) => [keyOf(range), range])).values()]
}

export function readRange(origin: Origin, [pack, offset, length]: Range): Chunks {
  return origin.store.read(origin.pathOf(packName(pack)), offset, length)
}

/** The keys of the ranges whose pack is gone or too short for them, from the listing alone. */
export function absentRanges(origin: Origin, ranges: Range[]): Set<string> {
  const { packs } = origin
  return new Set(
    ranges.filter(([pack, offset, length]) => offset + length + SEAL_BYTES > (packs.get(pack) ?? 0)).map(keyOf),
  )
}

function* spansOf(ranges: Range[]): Generator<Range[]> {
  for (const inPack of groupBy(ranges, ([pack]) => pack).values()) {
    let span: Range[] = []
    let end = 0
    for (const range of inPack.sort((a, b) => a[1] - b[1])) {
      if (span.length > 0 && (range[1] < end || range[1] - end > MAX_GAP_BYTES)) {
        yield span
        span = []
      }
      span.push(range)
      end = range[1] + range[2]
    }
    yield span
  }
}

export interface RangeSink {
  write(chunk: Buffer): Promise<void> | void
  end(range: Range): void
}

/** Reads every range once, in the order of its pack, and returns the keys of those that are not as they were stored. */
export async function checkRanges(
  origin: Origin,
  wanted: Range[],
  phase: string,
  job: Job,
  sink?: RangeSink,
): Promise<Set<string>> {
  const ranges = distinct(wanted)
  const { packs } = origin
  const damaged = new Set(ranges.filter(([pack, offset]) => offset >= (packs.get(pack) ?? 0)).map(keyOf))
  job.begin(phase, lengthOf(ranges))

  for (const span of spansOf(damaged.size > 0 ? ranges.filter((range) => !damaged.has(keyOf(range))) : ranges)) {
    const [pack, start] = span[0]!
    const last = span.at(-1)!
    const input = new ChunkReader(untilBadSector(readRange(origin, [pack, start, last[1] + last[2] - start, ''])))
    let position = start
    try {
      for (const range of span) {
        const [, offset, length, expected] = range
        if (offset > position) await drain(input.take(offset - position))
        const checksum = new Checksum()
        for await (const chunk of input.take(length)) {
          checksum.update(chunk)
          if (sink) await sink.write(chunk)
          await job.advance(chunk.length)
        }
        sink?.end(range)
        if (checksum.hex !== expected) damaged.add(keyOf(range))
        position = offset + length
      }
      await drain(input.take())
    } finally {
      await input.close()
    }
  }
  return damaged
}

export async function readBack(origin: Origin, ranges: Range[], job: Job): Promise<void> {
  const [damaged] = await checkRanges(origin, ranges, 'Reading back', job)
  if (damaged) throw origin.notReadBack(packName(packOfKey(damaged)))
}
