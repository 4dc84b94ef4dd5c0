import { admit } from '../../dsh/storage/registry-edit.js'
import { emptyRegistry, marksOf, type Registry, type Workspace } from '../../dsh/storage/registry.js'
import { unique } from '../../system/collections.js'
import { attempt } from '../../system/errors.js'
import { realFolder, styleOf } from '../../system/paths.js'

type Loose = Record<string, unknown>

function objectIn(value: unknown): Loose {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Loose) : {}
}

function stringsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : []
}

/** What git leaves where a merge fails. The common ancestor's lines are there only in the `diff3` style. */
const GIT_CONFLICT = /^<{7}.*\n([^]*?)(?:^\|{7}[^]*?)?^={7}\n([^]*?)^>{7}.*/gm

/** The texts that a broken file holds: this side's and the other's after a failed merge, and otherwise one. */
async function versionsIn(bytes: Buffer): Promise<string[]> {
  const { decode } = await import('whatwg-encoding')
  // A power cut leaves zeros where the end should be.
  const text = decode(bytes, 'UTF-8').replaceAll('\0', '').replaceAll('\r\n', '\n')
  return unique([text.replace(GIT_CONFLICT, '$1'), text.replace(GIT_CONFLICT, '$2')])
}

/** As much of a broken JSON text as can be read. */
async function readableJson(text: string): Promise<Loose> {
  const { jsonrepair } = await import('jsonrepair')
  return objectIn(attempt((): unknown => JSON.parse(jsonrepair(text))))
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
  const texts = await versionsIn(bytes)
  const files = await Promise.all(texts.map(readableJson))
  return files.map(registryIn).reduce(united)
}

/** Both sides' workspaces, sessions and marks. Where they disagree, ours wins. */
function united(ours: Registry, theirs: Registry): Registry {
  const workspaces = { ...theirs.tables.workspaces }
  for (const [id, record] of Object.entries(ours.tables.workspaces))
    workspaces[id] = { ...record, sessionIds: unique([...record.sessionIds, ...(workspaces[id]?.sessionIds ?? [])]) }
  const workspaceIds = unique([...ours.global.workspaceIds, ...theirs.global.workspaceIds])
  const marked = [...marksOf(theirs)].map(([id, mark]) => ({ id, mark }))
  return admit({ ...ours, global: { ...ours.global, workspaceIds }, tables: { workspaces } }, marked)
}

function registryIn(file: Loose): Registry {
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
