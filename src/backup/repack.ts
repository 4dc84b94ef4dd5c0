// Gives back the space of bytes that no snapshot needs.
import { groupBy, sum } from '../system/collections.js'
import type { Job } from '../system/job.js'
import { type Origin, packName, type SnapshotRef } from './origin.js'
import { PackWriter } from './pack-writer.js'
import { checkRanges, keyOf, readBack } from './ranges.js'
import { SEAL_BYTES } from './seal.js'
import { lengthOf, type Range, rangesOf } from './snapshot.js'

/** Repacking rewrites snapshots too, so it waits until this share of a pack, and of all packs, is waste. */
const TOLERATED_WASTE = 0.05

export interface Repacking {
  /** Packs that nothing needs. */
  unused: string[]
  /** The needed ranges of packs that are worth rewriting. */
  wasteful: Map<string, Range[]>
  /** Bytes that both give back. */
  freed: number
}

export function planRepacking(packs: Map<string, number>, needed: Range[], leaveNoWaste: boolean): Repacking {
  const live = groupBy(needed, ([pack]) => pack)
  const tolerated = leaveNoWaste ? 0 : TOLERATED_WASTE
  const wasteIn = (pack: string): number => (packs.get(pack) ?? 0) - SEAL_BYTES - lengthOf(live.get(pack)!)
  const unused = [...packs.keys()].filter((pack) => !live.has(pack))
  const candidates = [...live].filter(([pack]) => wasteIn(pack) > tolerated * (packs.get(pack) ?? 0))
  const waste = sum(candidates, ([pack]) => wasteIn(pack))
  const isWorthIt = waste > tolerated * lengthOf(needed)
  return {
    unused,
    wasteful: new Map(isWorthIt ? candidates : []),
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
  const writer = new PackWriter(origin)
  const moved = new Map<string, Range | undefined>()
  let damaged: Set<string>
  try {
    damaged = await checkRanges(origin, [...wasteful.values()].flat(), 'Repacking', job, {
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
    const snapshot = await origin.requireSnapshot(ref, 'Run the command again.')
    if (!rangesOf(snapshot).some((range) => moved.has(keyOf(range)))) continue
    for (const content of snapshot.contents)
      content.ranges = content.ranges.map((range) => moved.get(keyOf(range)) ?? range)
    await origin.writeSnapshot({ ...ref, revision: ref.revision + 1 }, snapshot)
    await job.advance()
  }
  await origin.keepOnly(origin.snapshots)

  return [...wasteful].flatMap(([pack, ranges]) => {
    if (!ranges.some((range) => damaged.has(keyOf(range)))) return pack
    const path = origin.pathOf(packName(pack))
    job.problems.push({
      code: 'damaged-pack',
      path,
      message: `${path} is damaged, so it was not removed. \`dsh-pack verify\` shows what that affects.`,
    })
    return []
  })
}
