// Reading and checking many ranges, pack by pack.
import { type Chunks, type Reading, TRANSIENT } from '../system/chunks.js'
import { groupBy, sum } from '../system/collections.js'
import type { Job } from '../system/job.js'
import { type Origin, packName } from './origin.js'
import { SEAL_BYTES } from './seal.js'
import { lengthOf, type Range } from './snapshot.js'
import { SpanCheck } from './span-check.js'
import { untilBadSector } from './stores/store.js'

/** Ranges this close are fetched in one read. */
const MAX_GAP_BYTES = 128 * 1024

export function keyOf([pack, offset]: Range): string {
  return `${pack}@${offset}`
}

export function packOfKey(key: string): string {
  return key.slice(0, key.indexOf('@'))
}

export function readRange(origin: Origin, [pack, offset, length]: Range, reading?: Reading): Chunks {
  return origin.store.read(origin.pathOf(packName(pack)), offset, length, reading)
}

/** The keys of the ranges whose pack is gone or too short for them, from the listing alone. */
export function absentRanges(origin: Origin, ranges: Range[]): Set<string> {
  const { packs } = origin
  return new Set(
    ranges.filter(([pack, offset, length]) => offset + length + SEAL_BYTES > (packs.get(pack) ?? 0)).map(keyOf),
  )
}

/** Each range once, in runs that are worth one read. */
function spansOf(ranges: Range[]): Range[][] {
  const spans: Range[][] = []
  for (const inPack of groupBy(ranges, (range) => range[0]).values()) {
    let span: Range[] = []
    let end = 0
    for (const range of inPack.sort((a, b) => a[1] - b[1])) {
      if (range[1] === span.at(-1)?.[1]) continue
      if (span.length > 0 && (range[1] < end || range[1] - end > MAX_GAP_BYTES)) {
        spans.push(span)
        span = []
      }
      span.push(range)
      end = range[1] + range[2]
    }
    spans.push(span)
  }
  return spans
}

export interface RangeSink {
  /** The chunk is transient. */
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
  const { packs } = origin
  const isThere = (range: Range): boolean => range[1] < (packs.get(range[0]) ?? 0)
  const damaged = new Set(wanted.filter((range) => !isThere(range)).map(keyOf))
  const spans = spansOf(wanted.filter(isThere))
  job.begin(phase, sum(spans, lengthOf))
  for (const span of spans) for (const range of await damagedIn(origin, span, job, sink)) damaged.add(keyOf(range))
  return damaged
}

async function damagedIn(origin: Origin, span: Range[], job: Job, sink?: RangeSink): Promise<Range[]> {
  const [pack, start] = span[0]!
  const length = span.at(-1)![1] + span.at(-1)![2] - start
  const check = new SpanCheck(span)
  let isInsideRange = false
  for await (const chunk of untilBadSector(readRange(origin, [pack, start, length, ''], TRANSIENT))) {
    for (const { part, ends } of check.push(chunk)) {
      if (sink) await sink.write(part)
      if (ends) sink?.end(ends)
      isInsideRange = !ends
    }
    await job.advance(chunk.length)
  }
  const damaged = check.finish()
  // What came of a range that was cut short must not run into the next one.
  if (isInsideRange) sink?.end(damaged.at(-1)!)
  return damaged
}

export async function readBack(origin: Origin, ranges: Range[], job: Job): Promise<void> {
  const [damaged] = await checkRanges(origin, ranges, 'Reading back', job)
  if (damaged) throw origin.notReadBack(packName(packOfKey(damaged)))
}
