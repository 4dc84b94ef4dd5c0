// The files that finished changes replaced or removed, and that the history still keeps.
import { flatten } from '../system/collections.js'
import { attempt } from '../system/errors.js'
import { emptyFreedEntry, entryIds, hasStage } from './history.js'
import { readJournal, savedPath, writeJournal } from './journal.js'

export interface SavedFile {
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
        .map((step) => ({ session, original: step.path, path: savedPath(root, id, step), irreplaceable })),
    ),
  )
}

/**
 * Gives up what a change saved, since a checked copy lies elsewhere. A bare journal stays, so that `undo` points to the
 * copy and does not take back an earlier change in its place.
 */
export async function freeEntry(root: string, id: number, restoreWith: string[]): Promise<void> {
  await writeJournal(root, { ...readJournal(root, id, 'done'), folders: [], groups: [], restoreWith }, 'freed')
  emptyFreedEntry(root, id)
}
