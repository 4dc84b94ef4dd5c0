// The journal of each change to a root, and the bytes that it replaced. docs/format.md describes the files.
import fs from 'node:fs'
import { posix } from 'node:path'
import * as z from 'zod/mini'
import { inRoot } from '../dsh/layout.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { parseJson } from '../system/json.js'
import { largeJson } from '../system/large-json.js'
import { listFolder, statOf } from '../system/read.js'
import { writeAtomically } from '../system/write.js'
import { CHANGE_KINDS } from './plan.js'

export const STATE_FOLDER = '.dsh-pack'
export const HISTORY = `${STATE_FOLDER}/history`

const stepSchema = z.object({
  /** Numbers the step's temporary and saved files. */
  index: z.int(),
  path: z.string().check(z.refine((path) => !path.split('/').includes('..'))),
  before: z.optional(z.string()),
  /** The stamp of the file that it writes, once that is staged; absent for a removal. */
  after: z.optional(z.string()),
})

const groupSchema = z.object({
  session: z.optional(z.string()),
  irreplaceable: z.optional(z.boolean()),
  /** The highest generation that the session had before. */
  topVersion: z.optional(z.int()),
  steps: z.array(stepSchema),
})

const journalSchema = z.object({
  version: z.literal(1),
  id: z.int(),
  kind: z.enum(CHANGE_KINDS),
  summary: z.string(),
  time: z.number(),
  undoes: z.optional(z.int()),
  /** The folders that it made, parents first, relative to the root. */
  folders: z.array(z.string()),
  groups: z.array(groupSchema),
})

export type Journal = z.infer<typeof journalSchema>
export type JournalGroup = z.infer<typeof groupSchema>
export type JournalStep = z.infer<typeof stepSchema>

/**
 * `staging` is there from before the first temporary file until after the last. `switching` says that everything is
 * staged and flushed, and is renamed to `done` when the change is in place. An entry that is `kept` cannot be undone.
 */
export type Stage = 'staging' | 'switching' | 'done' | 'kept'

export function entryFolder(root: string, id: number): string {
  return inRoot(root, `${HISTORY}/${id}`)
}

export function journalPath(root: string, id: number, stage: Stage): string {
  return inRoot(root, `${HISTORY}/${id}/${stage}.json`)
}

export function hasStage(root: string, id: number, stage: Stage): boolean {
  return statOf(journalPath(root, id, stage)) !== undefined
}

/** Where the history keeps the file that a step replaced or, for DSH's two shared storage files, wrote. */
export function savedPath(
  root: string,
  id: number,
  { index, path }: JournalStep,
  side: 'before' | 'after' = 'before',
): string {
  return inRoot(root, `${HISTORY}/${id}/${index}-${side}-${posix.basename(path).slice(-80)}`)
}

/** Oldest first. */
export function entryIds(root: string): number[] {
  const names = listFolder(inRoot(root, HISTORY)).map(({ name }) => name)
  return names
    .filter((name) => /^[1-9]\d*$/.test(name))
    .map(Number)
    .sort((a, b) => a - b)
}

export function readJournal(root: string, id: number, stage: Stage): Journal {
  const path = journalPath(root, id, stage)
  const { value, fault } = parseJson(journalSchema, fs.readFileSync(path))
  if (value) return { ...value, id }
  const hint = `If a newer dsh-pack wrote it, use that. Otherwise move ${entryFolder(root, id)} elsewhere and run \`dsh-pack doctor\`.`
  throw new PackError('bad-journal', `${path} cannot be read: ${fault}.`, hint)
}

export async function writeJournal(root: string, journal: Journal, stage: Stage): Promise<void> {
  await writeAtomically(journalPath(root, journal.id, stage), largeJson(journal, 2))
}

/** The journal goes first, so that a half-deleted entry is never taken for a whole one. */
export function deleteEntry(root: string, id: number): void {
  for (const stage of ['done', 'kept'] as const) fs.rmSync(journalPath(root, id, stage), { force: true })
  fs.rmSync(entryFolder(root, id), { recursive: true, force: true })
}

export function noteUnfinishedChange(root: string, job: Job): void {
  if (!entryIds(root).some((id) => hasStage(root, id, 'staging'))) return
  job.notes.push(
    `A change to ${root} was interrupted or is under way. The next restore, move, undo or \`doctor --fix\` finishes it or rolls it back.`,
  )
}
