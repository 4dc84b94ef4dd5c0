import { msg } from '../../../messages/message.js'
import { damagedFile } from '../../../sources/repository/format/fault.js'
import { FetchedRanges } from '../../../sources/repository/format/fetched-ranges.js'
import { readTable, writeMergedPack } from '../../../sources/repository/format/merged-pack.js'
import { tableBytesOf } from '../../../sources/repository/format/names.js'
import { PACK_BYTES } from '../../../sources/repository/format/pack-writer.js'
import { BAD_RANGE, distinctFaults, type Packs } from '../../../sources/repository/format/packs.js'
import { keyOf, lengthOf, type Range } from '../../../sources/repository/format/range.js'
import { flatten } from '../../../system/collections.js'
import type { Job } from '../../../system/job.js'
import type { Needs } from './survey.js'
import type { UsedPack } from './sweep.js'

/**
 * Copies what these packs hold of `needs` into merged ones, with each log's ranges side by side, and then deletes them.
 * Only packs that were listed before their copy was made are deleted, so two prunes cannot delete each other's.
 */
export async function mergePacks(toMerge: UsedPack[], needs: Needs, packs: Packs, job: Job): Promise<void> {
  const copied = new Set<string>()
  const merged: UsedPack[] = []
  for (const batch of batchesOf(toMerge)) merged.push(...(await mergeBatch(batch, copied, needs, packs, job)))
  await packs.origin.remove(merged.map(({ name }) => name))
}

/** Each batch fills about one pack. */
function batchesOf(packs: UsedPack[]): UsedPack[][] {
  const batches: UsedPack[][] = []
  let size = Infinity
  for (const pack of packs) {
    if (size >= PACK_BYTES) {
      batches.push([])
      size = 0
    }
    batches.at(-1)?.push(pack)
    size += lengthOf(pack.ranges)
  }
  return batches
}

/** Returns the packs that are no longer needed, and adds the keys of their ranges to `copied`. */
async function mergeBatch(
  batch: UsedPack[],
  copied: Set<string>,
  needs: Needs,
  packs: Packs,
  job: Job,
): Promise<UsedPack[]> {
  const { origin } = packs
  const rangesIn = (some: UsedPack[]): Range[] =>
    flatten(some, ({ ranges }) => ranges).filter((range) => !copied.has(keyOf(range)))
  const fetched = new FetchedRanges(packs)
  try {
    const faults = await fetched.fetch(rangesIn(batch), job)
    for (const fault of distinctFaults(faults.values()))
      job.problems.push(origin.problemOf(fault, msg('prune.left-as-is')))
    const sound = batch.filter(({ ranges }) => !ranges.some((range) => faults.has(keyOf(range))))
    const keys = new Set(rangesIn(sound).map(keyOf))
    const ranges = [...needs.ranges.values()].filter((range) => keys.has(keyOf(range)))
    if (ranges.length > 0) {
      const name = await writeMergedPack(origin, ranges, (range) => job.track(fetched.read([range])))
      await readBack(name, ranges, packs, job)
    }
    for (const key of keys) copied.add(key)
    return sound
  } finally {
    fetched.close()
  }
}

/** Through its table, as a restore would. */
async function readBack(name: string, ranges: Range[], packs: Packs, job: Job): Promise<void> {
  const { origin } = packs
  const table = await readTable(origin, name, tableBytesOf(name) ?? 0)
  if (table.fault) throw origin.notReadBack(table.fault)
  await packs.loadTables()
  const places = flatten(ranges, (range) => packs.placesOf(range).filter((place) => place.name === name))
  const failed = await packs.checkPlaces(places, 'Reading back', job)
  if (places.length < ranges.length || failed.length > 0) throw origin.notReadBack(damagedFile(name, BAD_RANGE))
}
