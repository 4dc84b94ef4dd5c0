// The difference between two registries, in the terms of DSH's own service.
import { keyBy, unique } from '../../system/collections.js'
import { withWorkspaces } from './registry-edit.js'
import { type Mark, marksOf, type Registry, workspacesOf } from './registry.js'

export interface WorkspaceEdit {
  /** The workspace is made if there is none. */
  path: string
  title?: string
  /** In display order. */
  attach: string[]
  detach: string[]
}

export interface ListEdits {
  workspaces: WorkspaceEdit[]
  marks: { id: string; mark: Mark | undefined }[]
}

/** The `arriving` sessions are attached even if they are listed: DSH hides one whose log was missing at its start. */
export function editsBetween(from: Registry, to: Registry, arriving: Set<string>): ListEdits {
  const earlier = keyBy(workspacesOf(from).values(), ({ path }) => path)
  const workspaces = [...workspacesOf(to).values()].map(({ path, title, sessionIds }) => {
    const had = new Set(earlier.get(path)?.sessionIds)
    const has = new Set(sessionIds)
    return {
      path,
      title: title === earlier.get(path)?.title ? undefined : title,
      attach: sessionIds.filter((id) => !had.has(id) || arriving.has(id)),
      detach: [...had].filter((id) => !has.has(id)),
    }
  })
  const [before, after] = [marksOf(from), marksOf(to)]
  const marked = unique([...before.keys(), ...after.keys()]).filter((id) => before.get(id) !== after.get(id))
  return {
    workspaces: workspaces.filter(
      ({ title, attach, detach }) => title !== undefined || attach.length + detach.length > 0,
    ),
    marks: marked.map((id) => ({ id, mark: after.get(id) })),
  }
}

/** DSH chooses the id of a workspace that it makes. This gives the id in `actual` for each id in `planned`. */
export function actualIds(planned: Registry, actual: Registry): (id: string) => string {
  const idAt = new Map([...workspacesOf(actual)].map(([id, { path }]) => [path, id]))
  const ids = new Map([...workspacesOf(planned)].map(([id, { path }]) => [id, idAt.get(path)]))
  return (id) => ids.get(id) ?? id
}

export function withIdsOf(planned: Registry, actual: Registry): Registry {
  const idOf = actualIds(planned, actual)
  return withWorkspaces(planned, new Map([...workspacesOf(planned)].map(([id, record]) => [idOf(id), record])))
}
