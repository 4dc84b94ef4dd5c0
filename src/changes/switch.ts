// The renames that make a staged step visible, and those that take it back.
import fs from 'node:fs'
import { posix } from 'node:path'
import { inRoot, logFormatAt } from '../dsh/layout.js'
import { flushFolder } from '../system/flush.js'
import { readFile, statOf } from '../system/read.js'
import { rename } from '../system/rename.js'
import { removeFile, writeFile } from '../system/write.js'
import type { JournalStep } from './journal.js'
import { stampAt } from './plan.js'

/** Beside its destination, so that no rename crosses disks, and under a name that DSH ignores. */
export function besidePath(root: string, id: number, { index, path }: JournalStep, role: 'new' | 'old'): string {
  return inRoot(root, `${posix.dirname(path)}/.dsh-pack-${id}-${index}.${role}.tmp`)
}

function tryLink(from: string, to: string): boolean {
  try {
    fs.linkSync(from, to)
    return true
  } catch {
    return false
  }
}

/** A second name for a file's bytes: a hard link where the disk has them, or else a flushed copy with the same stamp. */
export async function duplicate(from: string, to: string): Promise<void> {
  if (tryLink(from, to)) return
  const { mode, mtimeMs } = fs.statSync(from)
  await writeFile(to, readFile(from), { mode })
  fs.utimesSync(to, new Date(), Math.round(mtimeMs) / 1000)
}

/**
 * For just before a log shows. A power cut may keep a change to one folder and lose an earlier change to another, and
 * DSH does not start if it finds a session in both.
 */
async function flushOtherPlaces(root: string, { path }: JournalStep, group: JournalStep[]): Promise<void> {
  if (!logFormatAt(path)) return
  const folders = new Set(group.filter((step) => logFormatAt(step.path)).map((step) => posix.dirname(step.path)))
  folders.delete(posix.dirname(path))
  for (const folder of folders) if (statOf(inRoot(root, folder))) await flushFolder(inRoot(root, folder))
}

/** `group` holds the steps that belong with this one. */
export async function switchStep(root: string, id: number, step: JournalStep, group: JournalStep[]): Promise<void> {
  if (step.after !== undefined) await flushOtherPlaces(root, step, group)
  const path = inRoot(root, step.path)
  if (step.after === undefined) await rename(path, besidePath(root, id, step, 'old'))
  else await rename(besidePath(root, id, step, 'new'), path)
}

/** Needs no free space. The staged file gets its name back where it can, so that a crash here is one like any other. */
export async function unswitchStep(root: string, id: number, step: JournalStep, group: JournalStep[]): Promise<void> {
  if (step.before !== undefined) await flushOtherPlaces(root, step, group)
  const [path, staged] = [inRoot(root, step.path), besidePath(root, id, step, 'new')]
  if (step.before === undefined) return rename(path, staged)
  if (step.after !== undefined) tryLink(path, staged)
  await rename(besidePath(root, id, step, 'old'), path)
}

/** `stale` means that something else, such as DSH, has changed the file since the step was planned. */
export function progressOf(root: string, id: number, step: JournalStep): 'waiting' | 'done' | 'stale' {
  const found = stampAt(root, step.path)
  const has = (role: 'new' | 'old'): boolean => statOf(besidePath(root, id, step, role)) !== undefined
  if (step.after === undefined) return found === step.before ? 'waiting' : !found && has('old') ? 'done' : 'stale'
  if (has('new')) return found === step.before ? 'waiting' : found === step.after ? 'done' : 'stale'
  return found === step.after || (found && found !== step.before) ? 'done' : 'stale'
}

export function removeTemporaries(root: string, id: number, step: JournalStep, { staged = true } = {}): void {
  if (staged) removeFile(besidePath(root, id, step, 'new'))
  if (step.before !== undefined) removeFile(besidePath(root, id, step, 'old'))
}
