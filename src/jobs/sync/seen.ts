// What sync last saw of a root. It lies in the root, so that a sync's change and its undo take it along.
import * as z from 'zod/mini'
import { STATE_FOLDER } from '../../changes/history.js'
import { type Group, setFile } from '../../changes/plan.js'
import { inRoot } from '../../dsh/layout.js'
import { SYNC_LEDGER } from '../../sources/source.js'
import { attempt } from '../../system/errors.js'
import { jsonBytes, parseJson } from '../../system/json.js'
import { readWhole } from '../../system/read.js'
import { saveFile } from '../../system/write.js'
import { emptyLedger, type Ledger, ledgerBytes, parseLedger } from './ledger.js'

/** The sessions that the root has had. No snapshot carries it. */
const SYNC_ROLL = `${STATE_FOLDER}/sync/roll.json`

const rollSchema = z.object({ present: z.array(z.string()), vanished: z.array(z.string()) })

export interface Seen {
  ledger: Ledger
  present: Set<string>
  /** Sessions that were here, and went without a removal. */
  vanished: Set<string>
}

function bytesAt(root: string, path: string): Buffer | undefined {
  return attempt(() => readWhole(inRoot(root, path)))
}

/** A file that is missing or damaged counts as empty. The ledgers in the repository then fill it again. */
export function readSeen(root: string): Seen {
  const ledger = bytesAt(root, SYNC_LEDGER)
  const roll = bytesAt(root, SYNC_ROLL)
  const { present = [], vanished = [] } = (roll && parseJson(rollSchema, roll).value) ?? {}
  return {
    ledger: (ledger && parseLedger(ledger)) ?? emptyLedger(),
    present: new Set(present),
    vanished: new Set(vanished),
  }
}

function changedFiles(root: string, { ledger, present, vanished }: Seen): { path: string; bytes: Buffer }[] {
  const roll = { present: [...present].sort(), vanished: [...vanished].sort() }
  const files = [
    { path: SYNC_LEDGER, bytes: ledgerBytes(ledger) },
    { path: SYNC_ROLL, bytes: jsonBytes(roll) },
  ]
  return files.filter(({ path, bytes }) => !bytesAt(root, path)?.equals(bytes))
}

/** For what the user did, which no undo takes back. The caller holds the root's lock. */
export async function saveSeen(root: string, seen: Seen): Promise<void> {
  for (const { path, bytes } of changedFiles(root, seen)) await saveFile(inRoot(root, path), bytes)
}

export function seenGroups(root: string, seen: Seen): Group[] {
  return changedFiles(root, seen).map(({ path, bytes }) => ({ steps: [setFile(root, path, bytes)] }))
}
