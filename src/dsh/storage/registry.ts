// storages/workspace.json: its shape, and the rules that DSH holds it to.
import * as z from 'zod/mini'
import { msg, type Text } from '../../messages/message.js'
import { jsonBytes, type Parsed, parseJson } from '../../system/json.js'
import { styleOf } from '../../system/paths.js'
import { REGISTRY } from '../layout.js'
import { readStorageFile, type StorageFile } from './storage-file.js'

const ids = z.array(z.string())

export const workspaceSchema = z.object({
  path: z.string(),
  title: z.string(),
  sessionIds: ids,
  createdAt: z.string(),
  updatedAt: z.string(),
})
export type Workspace = z.infer<typeof workspaceSchema>

const globalSchema = z.object({
  initialized: z.boolean(),
  workspaceIds: ids,
  archivedSessionIds: z.optional(ids),
  pinnedSessionIds: z.optional(ids),
  defaultWorkspaceId: z.optional(z.string()),
  pendingMutation: z.optional(z.object({ operation: z.enum(['create', 'delete']), workspaceId: z.string() })),
})

const fileSchema = z.object({
  unit: z.object({ name: z.literal('workspace'), version: z.literal(2) }),
  global: z.nullish(globalSchema),
  tables: z.object({ workspaces: z.optional(z.record(z.string(), workspaceSchema)) }),
})

/** The file with what DSH assumes for its optional parts filled in. Unknown keys ride along at every level. */
export interface Registry {
  unit: { name: 'workspace'; version: 2 }
  global: z.infer<typeof globalSchema> & { archivedSessionIds: string[] }
  tables: { workspaces: Record<string, Workspace> }
}

export type Mark = 'archived' | 'pinned'

export function emptyRegistry(initialized: boolean): Registry {
  return {
    unit: { name: 'workspace', version: 2 },
    global: { initialized, workspaceIds: [], archivedSessionIds: [] },
    tables: { workspaces: {} },
  }
}

export function parseRegistry(bytes: Buffer): Parsed<Registry> {
  const { value: file, fault } = parseJson(fileSchema, bytes)
  if (!file) return { fault }
  const global = file.global ?? emptyRegistry(false).global
  return {
    value: {
      ...file,
      global: { ...global, archivedSessionIds: global.archivedSessionIds ?? [] },
      tables: { ...file.tables, workspaces: file.tables.workspaces ?? {} },
    },
  }
}

export function isOfLaterVersion({ bytes }: StorageFile<Registry>): boolean {
  return !!bytes && !parseJson(z.object({ unit: z.object({ version: z.number().check(z.gt(2)) }) }), bytes).fault
}

export function readRegistry(root: string): StorageFile<Registry> {
  return readStorageFile(root, REGISTRY, parseRegistry)
}

export function registryBytes(registry: Registry): Buffer {
  return jsonBytes(registry, 2)
}

/** The workspaces that DSH will have once it has started, in display order. */
export function workspacesOf({ global, tables }: Registry): Map<string, Workspace> {
  const records = new Map(Object.entries(tables.workspaces))
  const ordered = global.workspaceIds.filter((id) => records.has(id))
  const unordered = [...records.keys()].filter((id) => id !== global.pendingMutation?.workspaceId)
  return new Map([...ordered, ...unordered].map((id) => [id, records.get(id)!]))
}

/** The workspace that lists each session. */
export function listingsOf(registry: Registry): Map<string, string> {
  return new Map([...workspacesOf(registry)].flatMap(([id, { sessionIds }]) => sessionIds.map((each) => [each, id])))
}

export function marksOf({ global }: Registry): Map<string, Mark> {
  return new Map<string, Mark>([
    ...(global.pinnedSessionIds ?? []).map((id) => [id, 'pinned'] as const),
    ...global.archivedSessionIds.map((id) => [id, 'archived'] as const),
  ])
}

function repeatsIn(items: string[]): string[] {
  const seen = new Set<string>()
  return items.filter((item) => seen.size === seen.add(item).size)
}

/** Each of these stops DSH from starting. */
export function registryFaults(registry: Registry): Text[] {
  const { initialized, workspaceIds, pendingMutation } = registry.global
  const workspaces = workspacesOf(registry)
  const records = [...workspaces.values()]
  const ordered = new Set(workspaceIds)
  const unordered = initialized ? [...workspaces.keys()].filter((id) => !ordered.has(id)) : []
  return [
    ...repeatsIn(workspaceIds).map((id) => msg('dsh.order-repeats', { id })),
    ...workspaceIds.filter((id) => !workspaces.has(id)).map((id) => msg('dsh.order-unknown', { id })),
    ...workspaceIds.filter((id) => id === pendingMutation?.workspaceId).map((id) => msg('dsh.order-pending', { id })),
    ...unordered.map((id) => msg('dsh.order-lacks', { id })),
    ...repeatsIn(records.map(({ path }) => path)).map((path) => msg('dsh.path-twice', { path })),
    ...repeatsIn(records.flatMap(({ sessionIds }) => sessionIds)).map((id) => msg('dsh.session-twice', { id })),
  ]
}

/** DSH titles a workspace after its folder. */
export function hasOwnTitle({ path, title }: Workspace): boolean {
  return title !== '' && title !== styleOf(path).basename(path)
}
