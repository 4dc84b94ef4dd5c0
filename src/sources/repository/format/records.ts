// What a snapshot says about sessions and files, and how it is stored as changes to what earlier ones said.
import * as z from 'zod/mini'
import { factsSchema } from '../../../dsh/log/facts-schema.js'
import { naturalSchema } from '../../../dsh/log/header.js'
import { inBatches } from '../../../system/collections.js'
import { isSameJson } from '../../../system/json.js'
import {
  catalogSchema,
  type PlainEntry,
  plainFileSchema,
  type SessionEntry,
  type StrayEntry,
  type WorkspaceEntry,
} from '../../catalog/catalog.js'
import { isSameRange, rangeSchema } from './range.js'

const RECORDS_PER_LINE = 100

const contentSchema = z.object({ file: z.string(), ranges: z.array(rangeSchema), facts: z.optional(factsSchema) })
export type Content = z.infer<typeof contentSchema>

/** A hint for restore that an earlier snapshot has more of a session. Nothing is kept or deleted on its word. */
export const lossSchema = z.object({ session: z.string(), parent: z.optional(z.string()), snapshot: z.string() })
export type Loss = z.infer<typeof lossSchema>

/** A record is never altered, so snapshots that share a layer share its objects. */
export interface Records {
  readonly sessions: ReadonlyMap<string, SessionEntry>
  readonly contents: ReadonlyMap<string, Content>
  /** In display order. */
  readonly workspaces: ReadonlyMap<string, WorkspaceEntry>
  readonly strays: StrayEntry[]
  readonly files: ReadonlyMap<string, PlainEntry>
  readonly losses: Loss[]
}

export const NO_RECORDS: Records = {
  sessions: new Map(),
  contents: new Map(),
  workspaces: new Map(),
  strays: [],
  files: new Map(),
  losses: [],
}

const { sessions, workspaces, strays } = catalogSchema.shape
const keys = z.array(z.string())
const keeps = z.optional(naturalSchema)

export const changeSchema = z.partial(
  z.object({
    sessions,
    /** The first `keeps` ranges of the record beneath come before these. */
    contents: z.array(z.extend(contentSchema, { keeps })),
    /** The last `keeps` ids of the record beneath come after these. */
    workspaces: z.array(z.extend(workspaces.def.element, { keeps })),
    files: z.array(plainFileSchema),
    removedSessions: keys,
    removedFiles: keys,
    removedContents: keys,
    /** Every workspace that is left. */
    workspaceOrder: keys,
    strays,
    losses: z.array(lossSchema),
  }),
)
export type Change = z.infer<typeof changeSchema>

export function applyChanges(beneath: Records, changes: Change[]): Records {
  if (changes.length === 0) return beneath
  const sessions = new Map(beneath.sessions)
  const contents = new Map(beneath.contents)
  const files = new Map(beneath.files)
  let workspaces = new Map(beneath.workspaces)
  let { strays, losses } = beneath

  for (const change of changes) {
    for (const id of change.removedSessions ?? []) sessions.delete(id)
    for (const file of change.removedContents ?? []) contents.delete(file)
    for (const file of change.removedFiles ?? []) files.delete(file)
    for (const entry of change.files ?? []) files.set(entry.file, entry)
    for (const session of change.sessions ?? []) sessions.set(session.id, session)
    for (const content of change.contents ?? []) {
      const { file, ranges, facts, keeps } = content
      const kept = keeps && contents.get(file)?.ranges.slice(0, keeps)
      contents.set(file, kept ? { file, ranges: [...kept, ...ranges], facts } : content)
    }
    for (const { keeps, ...workspace } of change.workspaces ?? []) {
      const kept = keeps && workspaces.get(workspace.id)?.sessionIds.slice(-keeps)
      workspaces.set(workspace.id, kept ? { ...workspace, sessionIds: [...workspace.sessionIds, ...kept] } : workspace)
    }
    if (change.workspaceOrder) workspaces = inOrder(workspaces, change.workspaceOrder)
    strays = change.strays ?? strays
    losses = change.losses ?? losses
  }
  return { sessions, contents, workspaces, strays, files, losses }
}

function inOrder(workspaces: Map<string, WorkspaceEntry>, ids: string[]): Map<string, WorkspaceEntry> {
  const ordered = new Map<string, WorkspaceEntry>()
  for (const id of ids) {
    const workspace = workspaces.get(id)
    if (workspace) ordered.set(id, workspace)
  }
  return ordered
}

/** The lines that turn one set of records into another. There are none if the two are the same. */
export function changesBetween(before: Records, after: Records): Change[] {
  const changedContents = changed(before.contents, after.contents).map((content) =>
    withoutKeptRanges(content, before.contents.get(content.file)),
  )
  const changedWorkspaces = changed(before.workspaces, after.workspaces).map((workspace) =>
    withoutKeptIds(workspace, before.workspaces.get(workspace.id)),
  )
  const rest: Change = {
    workspaces: unlessSame([], changedWorkspaces),
    removedSessions: unlessSame([], removed(before.sessions, after.sessions)),
    removedFiles: unlessSame([], removed(before.files, after.files)),
    removedContents: unlessSame([], removed(before.contents, after.contents)),
    workspaceOrder: unlessSame([...before.workspaces.keys()], [...after.workspaces.keys()]),
    strays: unlessSame(before.strays, after.strays),
    losses: unlessSame(before.losses, after.losses),
  }
  return [
    ...inBatches(changed(before.sessions, after.sessions), RECORDS_PER_LINE).map((sessions) => ({ sessions })),
    ...inBatches(changed(before.files, after.files), RECORDS_PER_LINE).map((files) => ({ files })),
    ...inBatches(changedContents, RECORDS_PER_LINE).map((contents) => ({ contents })),
    ...(isSameJson(rest, {}) ? [] : [rest]),
  ]
}

function unlessSame<Value>(before: Value, after: Value): Value | undefined {
  return isSameJson(before, after) ? undefined : after
}

function changed<Value>(before: ReadonlyMap<string, Value>, after: ReadonlyMap<string, Value>): Value[] {
  const values: Value[] = []
  for (const [key, value] of after) if (!before.has(key) || !isSameJson(before.get(key), value)) values.push(value)
  return values
}

function removed(before: ReadonlyMap<string, unknown>, after: ReadonlyMap<string, unknown>): string[] {
  return [...before.keys()].filter((key) => !after.has(key))
}

function withoutKeptRanges(content: Content, earlier: Content | undefined): Content & { keeps?: number } {
  const firstNew = content.ranges.findIndex((range, at) => !isSameRange(range, earlier?.ranges[at]))
  const keeps = firstNew < 0 ? content.ranges.length : firstNew
  return keeps === 0 ? content : { ...content, ranges: content.ranges.slice(keeps), keeps }
}

/** DSH puts a new session first, so it is the end of the list that stays. */
function withoutKeptIds(
  workspace: WorkspaceEntry,
  earlier: WorkspaceEntry | undefined,
): WorkspaceEntry & { keeps: number } {
  const ids = workspace.sessionIds
  const lastNew = ids.findLastIndex((id, at) => id !== earlier?.sessionIds.at(at - ids.length))
  return { ...workspace, sessionIds: ids.slice(0, lastNew + 1), keeps: ids.length - lastNew - 1 }
}
