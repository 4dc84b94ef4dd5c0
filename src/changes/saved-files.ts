// The files that finished changes replaced or removed, and that the history still keeps.
import { posix, relative } from 'node:path'
import { inRoot, logFormatAt } from '../dsh/layout.js'
import { readLogFile } from '../dsh/log-file.js'
import type { AnyLog } from '../dsh/log/log.js'
import { filesAt } from '../dsh/side-files.js'
import { logByContent } from '../session/spare-copies.js'
import { flatten } from '../system/collections.js'
import { attempt } from '../system/errors.js'
import { statOf } from '../system/read.js'
import { emptyFreedEntry, entryIds, hasStage } from './history.js'
import { readJournal, savedPath, writeJournal } from './journal.js'
import { digestInPath } from './unused-attachments.js'

export interface SavedFile {
  /** The number of the change. */
  change: number
  session: string | undefined
  /** Where it was, in the root. */
  original: string
  /** Where it is. This one is absolute. */
  path: string
  irreplaceable: boolean
}

export function savedFiles(root: string): SavedFile[] {
  const journals = entryIds(root)
    .filter((id) => hasStage(root, id, 'done'))
    .flatMap((id) => attempt(() => readJournal(root, id, 'done')) ?? [])
  return flatten(journals, ({ id, groups }) =>
    flatten(groups, ({ session, steps, irreplaceable = false }) =>
      steps
        .filter(({ before }) => before !== undefined)
        .map((step) => ({ change: id, session, original: step.path, path: savedPath(root, id, step), irreplaceable })),
    ),
  )
}

/** The logs among them, under any name, that may be the only copy of some turns. */
export async function irreplaceableLogs(root: string, files: SavedFile[]): Promise<AnyLog[]> {
  const logs: AnyLog[] = []
  for (const { original, path, irreplaceable } of files) {
    const [file] = irreplaceable ? filesAt(root, relative(root, path)) : []
    if (!file) continue
    const format = logFormatAt(original)
    const log = format ? await readLogFile(root, posix.dirname(original), file.path, format) : await logByContent(file)
    if (log) logs.push(log)
  }
  return logs
}

/** The first earlier change whose logs use an attachment that this change took out of the root. */
export async function changeThatNeeds(root: string, id: number): Promise<number | undefined> {
  const files = savedFiles(root)
  const taken = files.filter(({ change, original }) => change === id && !statOf(inRoot(root, original)))
  const digests = new Set(taken.flatMap(({ original }) => digestInPath(original) ?? []))
  if (digests.size === 0) return undefined
  const earlier = files.filter(({ change }) => change < id)
  for (const [change, saved] of Map.groupBy(earlier, (file) => file.change)) {
    for (const log of await irreplaceableLogs(root, saved)) {
      const { attachments } = await log.facts()
      if (attachments.some(({ sha256 }) => digests.has(sha256))) return change
    }
  }
  return undefined
}

/**
 * Gives up what a change saved, since a checked copy lies elsewhere. A bare journal stays, so that `undo` points to the
 * copy and does not take back an earlier change in its place.
 */
export async function freeEntry(root: string, id: number, restoreWith: string[]): Promise<void> {
  await writeJournal(root, { ...readJournal(root, id, 'done'), folders: [], groups: [], restoreWith }, 'freed')
  emptyFreedEntry(root, id)
}
