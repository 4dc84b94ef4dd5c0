// Which snapshots in a root's own folder of the repository may hold work that the root lacks: after a reinstall, or
// where two machines have one name. The record lies in the root, so that it is lost, or goes back in time, with it.
import * as z from 'zod/mini'
import { STATE_FOLDER } from '../../changes/history.js'
import { inRoot } from '../../dsh/layout.js'
import type { SnapshotRef } from '../../sources/repository/format/names.js'
import type { Origin } from '../../sources/repository/format/origin.js'
import { SYNC_LEDGER } from '../../sources/source.js'
import { attempt } from '../../system/errors.js'
import { jsonBytes, parseJson } from '../../system/json.js'
import { readWhole } from '../../system/read.js'
import { saveFile } from '../../system/write.js'
import { parseLedger } from './ledger.js'

const OWN_SNAPSHOTS = `${STATE_FOLDER}/sync/own.json`

const recordSchema = z.object({
  /** The newest snapshot that a sync of this root made. */
  made: z.optional(z.string()),
  /** Earlier ones, of which something may be left to take. */
  unmerged: z.array(z.string()),
})
type OwnRecord = z.infer<typeof recordSchema>

function readRecord(root: string): OwnRecord {
  return attempt(() => parseJson(recordSchema, readWhole(inRoot(root, OWN_SNAPSHOTS))).value) ?? { unmerged: [] }
}

/** Newest first. Two machines with one name would add one at every sync, so those in between are left out. */
export function ownSnapshotsToMerge(root: string, { snapshots }: Origin): SnapshotRef[] {
  const { made, unmerged } = readRecord(root)
  const hasLedger = attempt(() => parseLedger(readWhole(inRoot(root, SYNC_LEDGER)))) !== undefined
  const newest = snapshots.at(-1)
  const isNewestKnown = hasLedger && newest?.id === made
  const wanted = snapshots.filter((ref) => unmerged.includes(ref.id) || (ref === newest && !isNewestKnown))
  return wanted.filter((_, at) => at === 0 || at === wanted.length - 1).reverse()
}

export async function recordOwnSnapshots(root: string, change: Partial<OwnRecord>): Promise<void> {
  const before = readRecord(root)
  const bytes = jsonBytes({ ...before, ...change })
  if (!bytes.equals(jsonBytes(before))) await saveFile(inRoot(root, OWN_SNAPSHOTS), bytes)
}
