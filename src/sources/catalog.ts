// What a root, an archive and a snapshot hold, described in one way.
import type * as z from 'zod/mini'
import type { Header } from '../dsh/log/header.js'
import type { LogFormat } from '../dsh/layout.js'
import { flatten } from '../system/collections.js'
import type { catalogSchema } from './catalog-schema.js'

export type Catalog = z.infer<typeof catalogSchema>
export type SessionEntry = Catalog['sessions'][number]
export type LogEntry = SessionEntry['logs'][number]
export type StrayEntry = Catalog['strays'][number]
export type WorkspaceEntry = Catalog['workspaces'][number]

/** The header of the generation that DSH reads. */
export function headerOf(session: SessionEntry): Header {
  return session.logs.at(-1)!.header
}

export function formatOf({ compressed }: Catalog, log: LogEntry): LogFormat {
  return { version: log.header.version, compressed }
}

export function logsOf({ sessions }: Pick<Catalog, 'sessions'>): LogEntry[] {
  return flatten(sessions, ({ logs }) => logs)
}

export function filesOf(catalog: Catalog): (LogEntry | StrayEntry)[] {
  return [...logsOf(catalog), ...catalog.strays]
}

export function workspacesBySession({ workspaces }: Catalog): Map<string, WorkspaceEntry> {
  const bySession = new Map<string, WorkspaceEntry>()
  for (const workspace of workspaces) for (const id of workspace.sessionIds) bySession.set(id, workspace)
  return bySession
}

/** These sessions, and nothing that names any other. */
export function narrow(catalog: Catalog, sessions: SessionEntry[], strays: StrayEntry[]): Catalog {
  const ids = new Set(sessions.map(({ id }) => id))
  const workspaces = catalog.workspaces
    .map((workspace) => ({ ...workspace, sessionIds: workspace.sessionIds.filter((id) => ids.has(id)) }))
    .filter(({ sessionIds }) => sessionIds.length > 0)
  return { ...catalog, workspaces, sessions, strays }
}

/** Leaves out files, and the sessions that then have no log. */
export function withoutFiles(catalog: Catalog, isLeftOut: (file: string) => boolean): Catalog {
  const stays = ({ file }: { file: string }): boolean => !isLeftOut(file)
  const sessions = catalog.sessions.map((session) =>
    session.logs.every(stays) ? session : { ...session, logs: session.logs.filter(stays) },
  )
  return narrow(
    catalog,
    sessions.filter(({ logs }) => logs.length > 0),
    catalog.strays.filter(stays),
  )
}
