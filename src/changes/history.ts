// Where each change to a root keeps its journal and the bytes that it replaced.
import { inRoot } from '../dsh/layout.js'
import { msg } from '../messages/message.js'
import type { Job } from '../system/job.js'
import { listFolder, statOf } from '../system/read.js'
import { removeFile, removeTree } from '../system/write.js'

export const STATE_FOLDER = '.dsh-pack'
export const HISTORY = `${STATE_FOLDER}/history`

/**
 * `staging` is there from before the first temporary file until after the last. `switching` says that everything is
 * staged and flushed, and is renamed to `done` when the change is in place. An entry that is `kept` cannot be undone.
 * One that is `freed` has given up its files for a copy elsewhere.
 */
export type Stage = 'staging' | 'switching' | 'done' | 'kept' | 'freed'

/** An entry that has several of them is at the first. */
export const FINISHED_STAGES = ['freed', 'done', 'kept'] as const

export function entryFolder(root: string, id: number): string {
  return inRoot(root, `${HISTORY}/${id}`)
}

export function journalPath(root: string, id: number, stage: Stage): string {
  return inRoot(root, `${HISTORY}/${id}/${stage}.json`)
}

export function hasStage(root: string, id: number, stage: Stage): boolean {
  return statOf(journalPath(root, id, stage)) !== undefined
}

/** Oldest first. */
export function entryIds(root: string): number[] {
  // Most roots have no history, and an error for a missing folder is slow to make.
  if (!statOf(inRoot(root, HISTORY))) return []
  const names = listFolder(inRoot(root, HISTORY)).map(({ name }) => name)
  return names
    .filter((name) => /^[1-9]\d*$/.test(name))
    .map(Number)
    .sort((a, b) => a - b)
}

/** The journal goes first, so that a half-deleted entry is never taken for a whole one. */
export function deleteEntry(root: string, id: number): void {
  for (const stage of FINISHED_STAGES.toReversed()) removeFile(journalPath(root, id, stage))
  removeTree(entryFolder(root, id))
}

/** Leaves only the journal that says where the files went. */
export function emptyFreedEntry(root: string, id: number): void {
  removeFile(journalPath(root, id, 'done'))
  for (const { name } of listFolder(entryFolder(root, id)))
    if (name !== 'freed.json') removeFile(inRoot(root, `${HISTORY}/${id}/${name}`))
}

export function hasUnfinishedChange(root: string): boolean {
  return entryIds(root).some((id) => hasStage(root, id, 'staging'))
}

export function noteUnfinishedChange(root: string, job: Job): void {
  if (hasUnfinishedChange(root)) job.notes.push(msg('changes.unfinished', { root }))
}
