// Decides which files hold bytes that no snapshot needs, and whether those have waited long enough.
import {
  isLayerName,
  isPackName,
  isUnfinishedName,
  parseSnapshotName,
  snapshotName,
  tableBytesOf,
} from '../../../sources/repository/format/names.js'
import type { Packs } from '../../../sources/repository/format/packs.js'
import { lengthOf, type Range } from '../../../sources/repository/format/range.js'
import { SEAL_BYTES } from '../../../sources/repository/format/seal.js'
import { append, sum } from '../../../system/collections.js'
import type { Ledger } from './ledger.js'
import type { Survey } from './survey.js'

/** Rewriting waits until this share of a pack, and of all packs, is waste. */
const TOLERATED_WASTE = 0.05
const SMALL_PACK_BYTES = 8 * 1024 * 1024

export interface UsedPack {
  name: string
  size: number
  ranges: Range[]
  /** Bytes that no snapshot needs. */
  waste: number
}

export interface Sweep {
  /** Files to delete. */
  unused: string[]
  /** Packs whose needed ranges go into merged ones. */
  toMerge: UsedPack[]
  /** Bytes that both give back. */
  freed: number
  /** Bytes that a later prune gives back, if no snapshot has come to need them. */
  waiting: number
}

/** `smallPacksToMerge` is how many small packs are worth merging. */
export async function planSweep(
  survey: Survey,
  packs: Packs,
  ledger: Ledger,
  smallPacksToMerge: number,
): Promise<Sweep> {
  const sizeOf = (name: string): number => packs.origin.files.get(name) ?? 0
  const needed = rangesByPack(survey.kept.ranges.values(), packs)
  const used = [...needed].map(([name, ranges]) => usedPack(name, sizeOf(name), ranges))
  release(survey, needed, packs, ledger)

  // With `dropsDeleted`, bytes go at once if they are known to be no late snapshot's own.
  const mayFree = (name: string, waste: number): boolean =>
    ledger.hasWaitedFor(`${waste} bytes of ${name}`) || (survey.dropsDeleted && ledger.released.get(name) === waste)

  const spare = await spareFiles(survey, packs, needed)
  const unused = spare.filter((name) => mayFree(name, sizeOf(name)))
  const rewritable = used.filter(({ name, waste }) => waste === 0 || mayFree(name, waste))
  const toMerge = choosePacks(rewritable, used, packs, { smallPacksToMerge, leaveNoWaste: survey.dropsDeleted })

  const wasteIn = (some: UsedPack[]): number => sum(some, ({ waste }) => waste)
  return {
    unused,
    toMerge,
    freed: sum(unused, sizeOf) + wasteIn(toMerge),
    waiting: sum(spare, sizeOf) - sum(unused, sizeOf) + wasteIn(used) - wasteIn(rewritable),
  }
}

function rangesByPack(ranges: Iterable<Range>, packs: Packs): Map<string, Range[]> {
  const byPack = new Map<string, Range[]>()
  for (const range of ranges) for (const { name } of packs.placesOf(range)) append(byPack, name, range)
  return byPack
}

/** Notes in the ledger which unneeded bytes are accounted for by snapshots that this prune, or an earlier one, drops. */
function release({ kept, dropped }: Survey, needed: Map<string, Range[]>, packs: Packs, ledger: Ledger): void {
  const sizeOf = (name: string): number => packs.origin.files.get(name) ?? 0
  for (const name of dropped.layerFiles) if (!kept.layerFiles.has(name)) ledger.released.set(name, sizeOf(name))

  const onlyInDropped = [...dropped.ranges].filter(([key]) => !kept.ranges.has(key)).map(([, range]) => range)
  const freedNow = rangesByPack(onlyInDropped, packs)
  for (const name of new Set([...needed.keys(), ...freedNow.keys()])) {
    const { waste } = usedPack(name, sizeOf(name), needed.get(name) ?? [])
    const accountedFor = (ledger.released.get(name) ?? 0) + lengthOf(freedNow.get(name) ?? [])
    // One backup wrote all of an ordinary pack, so its snapshot has been seen. A merged one has the bytes of many.
    const mayHoldLateBytes = tableBytesOf(name) !== undefined && waste > accountedFor
    if (waste > 0 && !mayHoldLateBytes) ledger.released.set(name, needed.has(name) ? waste : sizeOf(name))
  }
}

/** Files of ours that no snapshot that stays needs. A merged pack without a table could hold anything, so it is not one. */
async function spareFiles({ verdicts, kept }: Survey, packs: Packs, needed: Map<string, Range[]>): Promise<string[]> {
  const snapshots = new Set(verdicts.map(({ ref }) => snapshotName(ref)))
  const withoutTable = new Set((await packs.loadTables()).map(({ name }) => name))
  return [...packs.origin.files.keys()].filter((name) => {
    if (isPackName(name)) return !needed.has(name) && !withoutTable.has(name)
    if (isLayerName(name)) return !kept.layerFiles.has(name)
    return parseSnapshotName(name) ? !snapshots.has(name) : isUnfinishedName(name)
  })
}

function usedPack(name: string, size: number, ranges: Range[]): UsedPack {
  const overhead = SEAL_BYTES + 2 * (tableBytesOf(name) ?? 0)
  return { name, size, ranges, waste: Math.max(0, size - overhead - lengthOf(ranges)) }
}

function choosePacks(
  rewritable: UsedPack[],
  all: UsedPack[],
  packs: Packs,
  { smallPacksToMerge, leaveNoWaste }: { smallPacksToMerge: number; leaveNoWaste: boolean },
): UsedPack[] {
  const tolerated = leaveNoWaste ? 0 : TOLERATED_WASTE
  const wasteful = rewritable.filter(({ waste, size }) => waste > tolerated * size)
  const isWasteWorthIt = sum(wasteful, ({ waste }) => waste) > tolerated * sum(all, ({ size }) => size)
  const small = rewritable.filter(({ size }) => size < SMALL_PACK_BYTES)

  // A merge that was interrupted leaves ranges in two places.
  const names = new Set(rewritable.map(({ name }) => name))
  const isDoubled = (range: Range): boolean => {
    const places = packs.placesOf(range)
    return places.length > 1 && places.every(({ name }) => names.has(name))
  }
  const hasMerged = all.some(({ name }) => tableBytesOf(name) !== undefined)
  const doubled = hasMerged ? rewritable.filter(({ ranges }) => ranges.some(isDoubled)) : []

  return [
    ...new Set([...(isWasteWorthIt ? wasteful : []), ...(small.length >= smallPacksToMerge ? small : []), ...doubled]),
  ]
}
