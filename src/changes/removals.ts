// The record that a session was removed on purpose, which tells it from one that vanished. docs/format.md describes it.
import * as z from 'zod/mini'
import { folderNameOf, inRoot, NEWEST_KNOWN_VERSION } from '../dsh/layout.js'
import { parentOf } from '../dsh/log/header.js'
import type { AnyLog } from '../dsh/log/log.js'
import { holdsWorkOf, readWorkMarks } from '../dsh/log/work-marks.js'
import type { Session } from '../session/session.js'
import { flatten, keyBy, unique } from '../system/collections.js'
import { attempt } from '../system/errors.js'
import { jsonBytes, parseJson } from '../system/json.js'
import { listIfReadable, readWhole } from '../system/read.js'
import { STATE_FOLDER } from './history.js'
import { type Group, setFile, type Step } from './plan.js'

const REMOVED = `${STATE_FOLDER}/removed`

export const removalSchema = z.object({
  id: z.string(),
  /** Set for a subagent. */
  parent: z.optional(z.string()),
  /** The session's own, from its header. */
  createdAt: z.number(),
  removedAt: z.number(),
  /** How far each generation had got. These marks are the same on every machine, and after a migration. */
  work: z.array(z.object({ turns: z.array(z.string()), changes: z.array(z.number()) })),
  /** The archive or the repository that it was moved into. */
  keptIn: z.optional(z.string()),
})
export type Removal = z.infer<typeof removalSchema>

export function removalPath(id: string): string {
  return `${REMOVED}/${folderNameOf(id)}.json`
}

/** By session. One that cannot be read counts as none, and that of a session which is in the root means nothing. */
export function readRemovals(root: string): Map<string, Removal> {
  const removals = listIfReadable(inRoot(root, REMOVED)).flatMap(({ name }) => {
    const path = `${REMOVED}/${name}`
    const removal = attempt(() => parseJson(removalSchema, readWhole(inRoot(root, path))).value)
    return removal && removalPath(removal.id) === path ? [removal] : []
  })
  return keyBy(removals, ({ id }) => id)
}

export function hasRemovals(root: string): boolean {
  return listIfReadable(inRoot(root, REMOVED)).length > 0
}

/** Decodes the logs. */
export async function workIn(logs: AnyLog[]): Promise<Removal['work']> {
  const work: Removal['work'] = []
  for (const log of logs) {
    const { turns, changes } = await readWorkMarks(log)
    work.push({ turns, changes: changes.filter(Number.isFinite) })
  }
  return work
}

export async function removalOf({ id, header, logs }: Session, keptIn?: string): Promise<Removal> {
  const work = await workIn(logs)
  return { id, parent: parentOf(header), createdAt: header.createdAt, removedAt: Date.now(), work, keptIn }
}

/** Whether another copy of the session has, or may have, work that the removed one lacked. The removal then loses. */
export async function hasWorkBeyond({ work }: Pick<Removal, 'work'>, logs: AnyLog[]): Promise<boolean> {
  const removed = work.map(({ turns, changes }) => ({ turns, times: new Set(changes) }))
  for (const log of logs) {
    if (!log.header || log.version > NEWEST_KNOWN_VERSION) return true
    const marks = await readWorkMarks(log)
    if (marks.facts.fault || !removed.some((holder) => holdsWorkOf(holder, marks))) return true
  }
  return false
}

export function recordRemoval(root: string, removal: Removal): Step {
  return setFile(root, removalPath(removal.id), jsonBytes(removal))
}

/** It has no step if there is no record. */
export function forgetRemoval(root: string, session: string): Group {
  const step = setFile(root, removalPath(session), undefined)
  return { session, steps: step.before === undefined ? [] : [step] }
}

/** Whatever change brings a session back also ends its removal, or a later loss of it would pass for intended. */
export function withRemovalsEnded(root: string, groups: Group[]): Group[] {
  if (!hasRemovals(root)) return groups
  const touched = new Set(flatten(groups, ({ steps }) => steps.map(({ path }) => path)))
  const written = unique(flatten(groups, ({ steps }) => steps.flatMap(({ header }) => header?.id ?? [])))
  const ended = written.filter((id) => !touched.has(removalPath(id))).map((id) => forgetRemoval(root, id))
  return [...groups, ...ended]
}
