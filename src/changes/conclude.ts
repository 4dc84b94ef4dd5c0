// The last part of a change: committing or abandoning it, and clearing up.
import { dirname, isAbsolute, posix, resolve } from 'node:path'
import { ATTACHMENTS, inRoot, SESSIONS, STORAGES } from '../dsh/layout.js'
import { flatten, unique } from '../system/collections.js'
import { Flusher, flushFolder } from '../system/flush.js'
import { rename } from '../system/rename.js'
import { removeFile, removeIfEmpty } from '../system/write.js'
import { deleteEntry, entryFolder, hasStage, HISTORY, journalPath } from './history.js'
import { type Journal, type JournalStep, readJournal } from './journal.js'
import { removeTemporaries } from './switch.js'

export function stepsOf({ groups }: Journal): JournalStep[] {
  return flatten(groups, ({ steps }) => steps)
}

/** `sessions/`, a folder in it, and the others may be links to other disks. */
export function flusherFor(root: string, journal: Journal): Flusher {
  const written = stepsOf(journal).filter(({ path }) => path.startsWith(`${SESSIONS}/`))
  const projects = unique(written.map(({ path }) => path.split('/', 2).join('/')))
  const tops = [SESSIONS, STORAGES, ATTACHMENTS, ...projects].map((top) => inRoot(root, top))
  const outside = journal.folders.filter(isOutside).map((folder) => resolve(root, folder))
  return new Flusher([entryFolder(root, journal.id), ...tops, ...outside], stepsOf(journal).length)
}

function isOutside(folder: string): boolean {
  return folder.startsWith('..') || isAbsolute(folder)
}

export function* foldersTouched(root: string, journal: Journal): Generator<string> {
  yield entryFolder(root, journal.id)
  for (const { path } of stepsOf(journal)) yield inRoot(root, posix.dirname(path))
  for (const folder of journal.folders) yield dirname(resolve(root, folder))
}

function flushTouched(root: string, journal: Journal): Promise<void> {
  return flusherFor(root, journal).flush(foldersTouched(root, journal))
}

export async function commit(root: string, journal: Journal): Promise<void> {
  await flushTouched(root, journal)
  await rename(journalPath(root, journal.id, 'switching'), journalPath(root, journal.id, 'done'))
}

function removeFolders(root: string, folders: string[]): void {
  for (const folder of folders.toReversed()) removeIfEmpty(resolve(root, folder))
}

/** A project folder stays once the change has been visible, since DSH may have come to use it. */
function removeOwnFolders(root: string, { folders }: Journal): void {
  removeFolders(
    root,
    folders.filter((folder) => !isOutside(folder)),
  )
}

/** Clears up after a change that is done. `planned` is what was staged, which a recovery may not have used in full. */
export async function sweep(root: string, done: Journal, planned?: Journal): Promise<void> {
  await flushFolder(entryFolder(root, done.id))
  for (const step of stepsOf(planned ?? done)) removeTemporaries(root, done.id, step, { staged: !!planned })
  // Once the journal has gone, nothing would remove a temporary file that a power cut brought back.
  const hadTemporaries = planned !== undefined || stepsOf(done).some(({ before }) => before !== undefined)
  if (hadTemporaries) await flushTouched(root, planned ?? done)
  for (const { path, after } of stepsOf(done)) {
    if (after !== undefined || !path.startsWith(`${SESSIONS}/`)) continue
    for (let folder = posix.dirname(path); folder !== SESSIONS; folder = posix.dirname(folder))
      removeIfEmpty(inRoot(root, folder))
  }
  if (planned) removeOwnFolders(root, planned)

  const { undoes } = done
  if (undoes !== undefined && hasStage(root, undoes, 'done')) {
    removeOwnFolders(root, readJournal(root, undoes, 'done'))
    const isComplete = !planned || stepsOf(planned).length === stepsOf(done).length
    if (isComplete) deleteEntry(root, undoes)
    else await rename(journalPath(root, undoes, 'done'), journalPath(root, undoes, 'kept'))
    // Otherwise a power cut could offer the same change to be undone again.
    await flushFolder(isComplete ? inRoot(root, HISTORY) : entryFolder(root, undoes))
  }
  removeFile(journalPath(root, done.id, 'staging'))
}

/** Clears up after a change of which nothing is visible. */
export async function abandon(root: string, journal: Journal): Promise<void> {
  if (hasStage(root, journal.id, 'switching')) {
    await flushTouched(root, journal)
    removeFile(journalPath(root, journal.id, 'switching'))
    await flushFolder(entryFolder(root, journal.id))
  }
  for (const step of stepsOf(journal)) removeTemporaries(root, journal.id, step)
  await flushTouched(root, journal)
  removeFolders(root, journal.folders)
  deleteEntry(root, journal.id)
}
