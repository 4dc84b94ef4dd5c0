import { emptyRegistry, type Registry, type Workspace } from '../dsh/registry.js'
import { realFolder, styleOf } from '../system/paths.js'

type Loose = Record<string, unknown>

function objectIn(value: unknown): Loose {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Loose) : {}
}

function stringsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : []
}

/** As much of a broken JSON file as can be read. A power cut leaves zeros where the end should be. */
async function readableJson(bytes: Buffer): Promise<Loose> {
  const { jsonrepair } = await import('jsonrepair')
  try {
    return objectIn(JSON.parse(jsonrepair(new TextDecoder().decode(bytes).replaceAll('\0', ''))))
  } catch {
    return {}
  }
}

function salvageWorkspace(record: Loose, now: string): Workspace | undefined {
  const { path, title, sessionIds, createdAt, updatedAt } = record
  // The last field before a cut may be only the start of its text, so a field counts only if the next one follows.
  const text = (value: unknown, next: unknown): string | undefined =>
    typeof value === 'string' && next !== undefined && !value.includes('\ufffd') ? value : undefined
  const time = (value: unknown): string => (typeof value === 'string' && value.endsWith('Z') ? value : now)
  const folder = text(path, title ?? sessionIds)
  if (!folder || !(realFolder(folder) || sessionIds)) return undefined
  return {
    ...record,
    path: folder,
    title: text(title, sessionIds) ?? styleOf(folder).basename(folder),
    sessionIds: stringsIn(sessionIds),
    createdAt: time(createdAt),
    updatedAt: time(updatedAt),
  }
}

/** A registry of the right shape with whatever is readable of a broken one. */
export async function salvageRegistry(bytes: Buffer): Promise<Registry> {
  const file = await readableJson(bytes)
  const empty = emptyRegistry(true)
  const [global, tables, now] = [objectIn(file.global), objectIn(file.tables), new Date().toISOString()]
  const workspaces = Object.entries(objectIn(tables.workspaces)).flatMap(([id, record]) => {
    const workspace = salvageWorkspace(objectIn(record), now)
    return workspace ? [[id, workspace] as const] : []
  })
  const { workspaceIds, archivedSessionIds, pinnedSessionIds, defaultWorkspaceId } = global
  return {
    unit: empty.unit,
    global: {
      ...empty.global,
      workspaceIds: stringsIn(workspaceIds),
      archivedSessionIds: stringsIn(archivedSessionIds),
      ...(pinnedSessionIds !== undefined && { pinnedSessionIds: stringsIn(pinnedSessionIds) }),
      ...(workspaces.some(([id]) => id === defaultWorkspaceId) && { defaultWorkspaceId: String(defaultWorkspaceId) }),
    },
    tables: { workspaces: Object.fromEntries(workspaces) },
  }
}
