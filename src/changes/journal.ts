// The journal of one change to a root. docs/format.md describes it.
import { posix } from 'node:path'
import * as z from 'zod/mini'
import { inRoot } from '../dsh/layout.js'
import { msg } from '../messages/message.js'
import { storedText } from '../messages/stored.js'
import { PackError } from '../system/errors.js'
import { parseJson } from '../system/json.js'
import { largeJson } from '../system/large-json.js'
import { readWhole } from '../system/read.js'
import { writeAtomically } from '../system/write.js'
import { entryFolder, HISTORY, journalPath, type Stage } from './history.js'
import { CHANGE_KINDS } from './plan.js'

const rowsSchema = z.object({ count: z.int(), checksum: z.string() })

const stepSchema = z.object({
  /** Numbers the step's temporary and saved files. */
  index: z.int(),
  path: z.string().check(z.refine((path) => !path.split('/').includes('..'))),
  before: z.optional(z.string()),
  /** The stamp of the file that it writes, once that is staged; absent for a removal. */
  after: z.optional(z.string()),
  /** Of the log, or the file beside a log, that it writes. */
  checksum: z.optional(z.string()),
  /** Of a log with a torn tail, whose bytes DSH will not keep. */
  rows: z.optional(rowsSchema),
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
  summary: storedText,
  time: z.number(),
  undoes: z.optional(z.int()),
  /** It was planned for a running DSH, so it can also be finished beside one. */
  live: z.optional(z.boolean()),
  /** The folders that it made, parents first, relative to the root. */
  folders: z.array(z.string()),
  groups: z.array(groupSchema),
  /** In an entry that is freed: the arguments of the `restore` that brings its sessions back. */
  restoreWith: z.optional(z.array(z.string())),
})

export type Journal = z.infer<typeof journalSchema>
export type JournalGroup = z.infer<typeof groupSchema>
export type Rows = z.infer<typeof rowsSchema>
export type JournalStep = z.infer<typeof stepSchema>

/** Where the history keeps the file that a step replaced or, for DSH's two shared storage files, wrote. */
export function savedPath(
  root: string,
  id: number,
  { index, path }: JournalStep,
  side: 'before' | 'after' = 'before',
): string {
  return inRoot(root, `${HISTORY}/${id}/${index}-${side}-${posix.basename(path).slice(-80)}`)
}

export function readJournal(root: string, id: number, stage: Stage): Journal {
  const path = journalPath(root, id, stage)
  const { value, fault } = parseJson(journalSchema, readWhole(path))
  if (value) return { ...value, id }
  throw new PackError('bad-journal', msg('changes.bad-journal', { path, reason: fault, folder: entryFolder(root, id) }))
}

export async function writeJournal(root: string, journal: Journal, stage: Stage): Promise<void> {
  await writeAtomically(journalPath(root, journal.id, stage), largeJson(journal, 2))
}
