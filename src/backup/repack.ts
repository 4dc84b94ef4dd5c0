// Gives back the space of bytes that no snapshot needs.
import { groupBy, sum } from '../system/collections.js'
import type { Job } from '../system/job.js'
import type { Extent } from './extents.js'
import { type Origin, packName, type SnapshotRef } from './origin.js'
import { PackWriter } from './pack-writer.js'
import { checkRanges, keyOf, packOfKey, readBack } from './ranges.js'
import { SEAL_BYTES } from './seal.js'
import { lengthOf, type Range, rangesOf, type Snapshot } from './snapshot.js'

/** Repacking rewrites snapshots too, so it waits until this share of a pack, and of all packs, is waste. */
const TOLERATED_WASTE = 0.05

export interface Repacking {
  /** Packs that nothing needs. */
  unused: string[]
  /** Packs that are worth rewriting. */
  wasteful: Set<string>
  /** Bytes that both give back. */
  freed: number
}

export function planRepacking(packs: Map<string, number>, needed: Extent[], leaveNoWaste: boolean): Repacking {
  const live = groupBy(needed, ([pack]) => pack)
  const tolerated = leaveNoWaste ? 0 : TOLERATED_WASTE
  const wasteIn = (pack: string): number => (packs.get(pack) ?? 0) - SEAL_BYTES - lengthOf(live.get(pack)!)
  const unused = [...packs.keys()].filter((pack) => !live.has(pack))
  const candidates = [...live.keys()].filter((pack) => wasteIn(pack) > tolerated * (packs.get(pack) ?? 0))
  const waste = sum(candidates, wasteIn)
  const isWorthIt = waste > tolerated * lengthOf(needed)
  return {
    unused,
    wasteful: new Set(isWorthIt ? candidates : []),
    freed: sum(unused, (pack) => packs.get(pack)!) + (isWorthIt ? waste : 0),
  }
}

/** Copies the needed ranges into new packs and points the snapshots at them. Returns the packs that are now unused. */
export async function repack(
  origin: Origin,
  refs: SnapshotRef[],
  { wasteful }: Repacking,
  job: Job,
): Promise<string[]> {
  if (wasteful.size === 0) return []
  const open = (ref: SnapshotRef): Promise<Snapshot> => origin.requireSnapshot(ref, 'Run the command again.')
  const needed = new Map<string, Range>()
  for (const ref of refs) {
    for (const range of rangesOf(await open(ref))) if (wasteful.has(range[0])) needed.set(keyOf(range), range)
    await job.advance()
  }

  const writer = new PackWriter(origin)
  const moved = new Map<string, Range | undefined>()
  let damaged: Set<string>
  try {
    damaged = await checkRanges(origin, [...needed.values()], 'Repacking', job, {
      write: (chunk) => writer.write(chunk),
      end: (range) => moved.set(keyOf(range), writer.cut()[0]),
    })
    await writer.finish()
    await readBack(origin, writer.ranges, job)
  } catch (error) {
    await writer.abandon()
    throw error
  }

  // A damaged range stays where it is, under its old checksum, so that its damage stays known.
  for (const key of damaged) moved.delete(key)
  for (const ref of refs) {
    const snapshot = await open(ref)
    if (!rangesOf(snapshot).some((range) => moved.has(keyOf(range)))) continue
    for (const content of snapshot.contents)
      content.ranges = content.ranges.map((range) => moved.get(keyOf(range)) ?? range)
    await origin.writeSnapshot({ ...ref, revision: ref.revision + 1 }, snapshot)
    await job.advance()
  }
  await origin.keepOnly(origin.snapshots)

  const damagedPacks = new Set([...damaged].map(packOfKey))
  return [...wasteful].flatMap((pack) => {
    if (!damagedPacks.has(pack)) return pack
    const path = origin.pathOf(packName(pack))
    job.problems.push({
      code: 'damaged-pack',
      path,
      message: `${path} is damaged, so it was not removed. \`dsh-pack verify\` shows what that affects.`,
    })
    return []
  })
}
