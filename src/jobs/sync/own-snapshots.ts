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
  /** The snapshots that syncs of this root made. */
  made: z.array(z.string()),
  /** The number of the newest other one, as the last sync found it. */
  met: z.number(),
  /** Those of which something may be left to take. */
  unmerged: z.array(z.string()),
})
type OwnRecord = z.infer<typeof recordSchema>

function readRecord(root: string): OwnRecord {
  const stored = attempt(() => parseJson(recordSchema, readWhole(inRoot(root, OWN_SNAPSHOTS))).value)
  return stored ?? { made: [], met: 0, unmerged: [] }
}

async function editRecord(root: string, edit: (record: OwnRecord) => OwnRecord): Promise<void> {
  const before = readRecord(root)
  const bytes = jsonBytes(edit(before))
  if (!bytes.equals(jsonBytes(before))) await saveFile(inRoot(root, OWN_SNAPSHOTS), bytes)
}

/** It need not be the newest of all: a shared folder may deliver it after this root has made snapshots of its own. */
function newestOther(snapshots: SnapshotRef[], made: string[]): SnapshotRef | undefined {
  const ours = new Set(made)
  return snapshots.findLast(({ id }) => !ours.has(id))
}

/** Newest first. Two machines with one name would add one at every sync, so those in between are left out. */
export function ownSnapshotsToMerge(root: string, { snapshots }: Origin): SnapshotRef[] {
  const { made, met, unmerged } = readRecord(root)
  const hasLedger = attempt(() => parseLedger(readWhole(inRoot(root, SYNC_LEDGER)))) !== undefined
  const newest = snapshots.at(-1)
  const other = newestOther(snapshots, made)
  const isNews = (ref: SnapshotRef): boolean =>
    ref === newest ? ref === other || !hasLedger : ref === other && ref.number > met
  const wanted = snapshots.filter((ref) => unmerged.includes(ref.id) || isNews(ref))
  return wanted.filter((_, at) => at === 0 || at === wanted.length - 1).reverse()
}

/** The origin must be listed as it was for `ownSnapshotsToMerge`. */
export function recordUnmerged(root: string, { snapshots }: Origin, unmerged: string[]): Promise<void> {
  const listed = new Set(snapshots.map(({ id }) => id))
  return editRecord(root, ({ made }) => ({
    made: made.filter((id) => listed.has(id)),
    met: newestOther(snapshots, made)?.number ?? 0,
    unmerged,
  }))
}

export function recordMade(root: string, snapshot: string): Promise<void> {
  return editRecord(root, (record) => ({ ...record, made: [...record.made, snapshot] }))
}
