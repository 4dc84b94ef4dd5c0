// Edits of a registry. Each takes a registry and returns another.
import { unique } from '../../system/collections.js'
import { styleOf } from '../../system/paths.js'
import { listingsOf, type Mark, marksOf, type Registry, type Workspace, workspacesOf } from './registry.js'

/** The workspace of a path, described as another registry has it if one does. */
export interface Home {
  path: string
  like?: Omit<Workspace, 'path' | 'sessionIds'> & { id: string }
}

export interface Arrival {
  id: string
  /** Absent for a session that no workspace should list. */
  home?: Home
  mark?: Mark
}

/** Sets the table and its order together. A pending mutation is settled, as DSH would at its start. */
export function withWorkspaces(registry: Registry, workspaces: Map<string, Workspace>): Registry {
  const global = { ...registry.global, workspaceIds: [...workspaces.keys()] }
  delete global.pendingMutation
  const tableOrder = unique([...Object.keys(registry.tables.workspaces), ...workspaces.keys()])
  const table = Object.fromEntries(tableOrder.flatMap((id) => (workspaces.has(id) ? [[id, workspaces.get(id)!]] : [])))
  return { ...registry, global, tables: { ...registry.tables, workspaces: table } }
}

function mergeRecords(local: Workspace, other: Omit<Workspace, 'path'>): Workspace {
  return {
    ...local,
    title: local.title || other.title,
    sessionIds: unique([...local.sessionIds, ...other.sessionIds]),
    createdAt: other.createdAt < local.createdAt ? other.createdAt : local.createdAt,
    updatedAt: other.updatedAt > local.updatedAt ? other.updatedAt : local.updatedAt,
  }
}

function newIdFor({ like }: Home, isTaken: (id: string) => boolean): string {
  const wanted = like?.id ?? ''
  return /^[a-z\d][\w-]*$/i.test(wanted) && !isTaken(wanted) ? wanted : crypto.randomUUID()
}

function recordFor({ path, like }: Home, now: string): Omit<Workspace, 'path'> {
  const { title = '', createdAt = now, updatedAt = now } = like ?? {}
  return { title: title || styleOf(path).basename(path), sessionIds: [], createdAt, updatedAt }
}

/** Adds an empty workspace at each of these homes that has none. */
export function withHomes(registry: Registry, homes: Home[], now = new Date().toISOString()): Registry {
  if (homes.length === 0) return registry
  const workspaces = workspacesOf(registry)
  const paths = new Set([...workspaces.values()].map(({ path }) => path))
  for (const home of homes) {
    if (paths.has(home.path)) continue
    paths.add(home.path)
    workspaces.set(
      newIdFor(home, (id) => workspaces.has(id)),
      { path: home.path, ...recordFor(home, now) },
    )
  }
  return withWorkspaces(registry, workspaces)
}

/**
 * Lists sessions in the workspaces at their homes, ahead of those that are there, making workspaces as needed and
 * taking the sessions off any other list. Workspaces are matched by path, because two machines give one folder two ids.
 */
export function admit(registry: Registry, arrivals: Arrival[], now = new Date().toISOString()): Registry {
  const listings = listingsOf(registry)
  const local = workspacesOf(registry)
  const idAt = new Map([...local].map(([id, { path }]) => [path, id]))
  const made = new Map<string, Workspace>()
  const newcomers = new Map<string, string[]>()
  const relisted = new Set<string>()

  for (const { id: session, home } of arrivals) {
    if (!home || (idAt.has(home.path) && idAt.get(home.path) === listings.get(session))) continue
    const id = idAt.get(home.path) ?? newIdFor(home, (wanted) => local.has(wanted) || made.has(wanted))
    const record = recordFor(home, now)
    const holder = local.has(id) ? local : made
    const known = holder.get(id)
    if (!known) holder.set(id, { path: home.path, ...record })
    else if (home.like && !newcomers.has(id)) holder.set(id, mergeRecords(known, record))
    idAt.set(home.path, id)
    if (!newcomers.get(id)?.push(session)) newcomers.set(id, [session])
    relisted.add(session)
  }

  const workspaces = new Map([...local, ...made])
  for (const [id, record] of workspaces) {
    const staying = record.sessionIds.filter((session) => !relisted.has(session))
    workspaces.set(id, { ...record, sessionIds: unique([...(newcomers.get(id) ?? []), ...staying]) })
  }
  return withMarks(relisted.size > 0 ? withWorkspaces(registry, workspaces) : registry, arrivals)
}

/** DSH keeps a session in only one of the two lists, so a local mark wins. */
function withMarks(registry: Registry, arrivals: Arrival[]): Registry {
  const marked = marksOf(registry)
  const added = (mark: Mark): string[] =>
    arrivals.filter((each) => each.mark === mark && !marked.has(each.id)).map(({ id }) => id)
  const global = {
    ...registry.global,
    archivedSessionIds: [...registry.global.archivedSessionIds, ...added('archived')],
  }
  const pinned = added('pinned')
  if (pinned.length > 0) global.pinnedSessionIds = [...(global.pinnedSessionIds ?? []), ...pinned]
  return { ...registry, global }
}

/** Takes sessions off every list. Their workspaces stay, even if empty. */
export function delist(registry: Registry, ids: ReadonlySet<string>): Registry {
  const others = (list: string[]): string[] => list.filter((id) => !ids.has(id))
  const workspaces = workspacesOf(registry)
  for (const [id, record] of workspaces) workspaces.set(id, { ...record, sessionIds: others(record.sessionIds) })
  const global = { ...registry.global, archivedSessionIds: others(registry.global.archivedSessionIds) }
  if (global.pinnedSessionIds) global.pinnedSessionIds = others(global.pinnedSessionIds)
  return withWorkspaces({ ...registry, global }, workspaces)
}

/** Undefined clears a session's mark. A list that does not change stays as it is, even absent. */
export function setMarks(registry: Registry, marks: Map<string, Mark | undefined>): Registry {
  if (marks.size === 0) return registry
  const listOf = (mark: Mark, before: string[] = []): string[] => {
    const staying = before.filter((id) => !marks.has(id) || marks.get(id) === mark)
    return unique([...staying, ...[...marks.keys()].filter((id) => marks.get(id) === mark)])
  }
  const global = { ...registry.global, archivedSessionIds: listOf('archived', registry.global.archivedSessionIds) }
  const pinned = listOf('pinned', global.pinnedSessionIds)
  if (global.pinnedSessionIds || pinned.length > 0) global.pinnedSessionIds = pinned
  return { ...registry, global }
}

/** `titles` go by the workspace's path. */
export function setTitles(registry: Registry, titles: Map<string, string>): Registry {
  if (titles.size === 0) return registry
  const workspaces = workspacesOf(registry)
  for (const [id, record] of workspaces)
    workspaces.set(id, { ...record, title: titles.get(record.path) ?? record.title })
  return withWorkspaces(registry, workspaces)
}

/** Gives workspaces new paths. One that lands on another's path is merged into it. */
export function repath(registry: Registry, newPathOf: (path: string) => string | undefined): Registry {
  const workspaces = workspacesOf(registry)
  const moved = new Set<string>()
  for (const [id, record] of workspaces) {
    const path = newPathOf(record.path) ?? record.path
    if (path !== record.path) moved.add(id)
    workspaces.set(id, { ...record, path })
  }
  return moved.size > 0 ? mergeByPath(withWorkspaces(registry, workspaces), (id) => !moved.has(id)) : registry
}

function mergeByPath(registry: Registry, isPreferred: (id: string) => boolean): Registry {
  const workspaces = workspacesOf(registry)
  const global = { ...registry.global }
  const keeperAt = new Map<string, string>()
  for (const [id, record] of [...workspaces].sort(([a], [b]) => Number(isPreferred(b)) - Number(isPreferred(a)))) {
    const keeper = keeperAt.get(record.path) ?? id
    keeperAt.set(record.path, keeper)
    if (keeper === id) continue
    workspaces.set(keeper, mergeRecords(workspaces.get(keeper)!, record))
    workspaces.delete(id)
    if (global.defaultWorkspaceId === id) global.defaultWorkspaceId = keeper
  }
  return withWorkspaces({ ...registry, global }, workspaces)
}

/** Makes a registry meet DSH's rules. A session that is listed twice stays where `folderOf` says it belongs. */
export function mend(
  registry: Registry,
  folderOf: (session: string) => string | undefined = () => undefined,
): Registry {
  const merged = mergeByPath(registry, () => true)
  const workspaces = workspacesOf(merged)
  const holders = new Map<string, string>()
  for (const [id, { path, sessionIds }] of workspaces)
    for (const session of sessionIds) if (!holders.has(session) || folderOf(session) === path) holders.set(session, id)
  for (const [id, record] of workspaces)
    workspaces.set(id, {
      ...record,
      sessionIds: unique(record.sessionIds).filter((session) => holders.get(session) === id),
    })
  return withWorkspaces(merged, workspaces)
}
