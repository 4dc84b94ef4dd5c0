import { isDeepStrictEqual } from 'node:util'
import { unique } from '../../system/collections.js'
import { mend, withWorkspaces } from './registry-edit.js'
import { type Registry, type Workspace, workspacesOf } from './registry.js'

function rebaseList(from: string[] = [], to: string[] = [], current: string[] = []): string[] {
  const [had, has] = [new Set(from), new Set(to)]
  return unique([...to.filter((id) => !had.has(id)), ...current.filter((id) => has.has(id) || !had.has(id))])
}

function rebaseWorkspace(from?: Workspace, to?: Workspace, current?: Workspace): Workspace | undefined {
  if (isDeepStrictEqual(from, to)) return current
  if (!current) return from ? undefined : to
  const sessionIds = rebaseList(from?.sessionIds, to?.sessionIds, current.sessionIds)
  if (!to) return sessionIds.length > 0 ? { ...current, sessionIds } : undefined
  const field = (key: Exclude<keyof Workspace, 'sessionIds'>): string =>
    (current[key] === from?.[key] ? to : current)[key]
  const fields = {
    path: field('path'),
    title: field('title'),
    createdAt: field('createdAt'),
    updatedAt: field('updatedAt'),
  }
  return { ...current, ...fields, sessionIds }
}

/** Whether a workspace whose path is to change has since gained sessions, which would be stranded at the other path. */
export function wouldStrand(from: Registry, to: Registry, current: Registry): boolean {
  const [before, after] = [workspacesOf(from), workspacesOf(to)]
  return [...workspacesOf(current)].some(([id, { sessionIds }]) => {
    const [was, willBe] = [before.get(id), after.get(id)]
    return was && willBe && was.path !== willBe.path && sessionIds.some((session) => !was.sessionIds.includes(session))
  })
}

/** Makes the change between `from` and `to` in a registry that DSH has since changed too, keeping DSH's entries. */
export function rebaseRegistry(from: Registry, to: Registry, current: Registry): Registry {
  const [before, after, now] = [workspacesOf(from), workspacesOf(to), workspacesOf(current)]
  const workspaces = new Map<string, Workspace>()
  for (const id of unique([...now.keys(), ...after.keys()])) {
    const record = rebaseWorkspace(before.get(id), after.get(id), now.get(id))
    if (record) workspaces.set(id, record)
  }

  const global = { ...current.global }
  for (const key of ['archivedSessionIds', 'pinnedSessionIds'] as const) {
    const list = rebaseList(from.global[key], to.global[key], global[key])
    if (global[key] || list.length > 0) global[key] = list
  }
  return mend(withWorkspaces({ ...current, global }, workspaces))
}
