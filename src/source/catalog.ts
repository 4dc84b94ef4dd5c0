// What a root, an archive and a snapshot hold, described in one way.
import * as z from 'zod/mini'
import { cacheEntrySchema } from '../dsh/cache.js'
import { type Header, headerSchema, MAX_HEADER_BYTES, naturalSchema } from '../dsh/header.js'
import type { LogFormat } from '../dsh/layout.js'
import { workspaceSchema } from '../dsh/registry.js'

const MAX_TIME = 8.64e15
const timeSchema = naturalSchema.check(z.lte(MAX_TIME))

const fileShape = {
  /** The file's name within its source. */
  file: z.string(),
  size: naturalSchema,
  /** Of the file in its root, to see whether it has changed; archives have none. */
  fingerprint: z.optional(z.string()),
}

const logSchema = z.object({
  ...fileShape,
  header: headerSchema,
  headerBytes: naturalSchema.check(z.lte(MAX_HEADER_BYTES)),
})

const sessionSchema = z.object({
  id: z.string(),
  /** Lowest generation first. */
  logs: z.array(logSchema).check(z.minLength(1)),
  modifiedAt: timeSchema,
  mark: z.optional(z.enum(['archived', 'pinned'])),
  /** Its folder no longer existed on its own machine. */
  folderGone: z.optional(z.boolean()),
  cache: z.array(cacheEntrySchema),
  cacheFingerprint: z.optional(z.string()),
})

/** A file that DSH would take for a log but that is no generation of a session. It travels as bytes. */
const straySchema = z.object({
  ...fileShape,
  /** Where it was in its root. */
  path: z.string(),
  session: z.string(),
  code: z.string(),
  cause: z.string(),
})

const originSchema = z.object({ host: z.string(), platform: z.string(), home: z.string() })

export const catalogSchema = z.object({
  createdAt: timeSchema,
  origin: originSchema,
  compressed: z.boolean(),
  workspaces: z.array(z.extend(workspaceSchema, { id: z.string() })),
  sessions: z.array(sessionSchema),
  strays: z.array(straySchema),
})

export type Catalog = z.infer<typeof catalogSchema>
export type SessionEntry = z.infer<typeof sessionSchema>
export type LogEntry = z.infer<typeof logSchema>
export type StrayEntry = z.infer<typeof straySchema>
export type WorkspaceEntry = Catalog['workspaces'][number]

/** The header of the generation that DSH reads. */
export function headerOf(session: SessionEntry): Header {
  return session.logs.at(-1)!.header
}

export function formatOf({ compressed }: Catalog, log: LogEntry): LogFormat {
  return { version: log.header.version, compressed }
}

export function filesOf({ sessions, strays }: Catalog): (LogEntry | StrayEntry)[] {
  return [...sessions.flatMap(({ logs }) => logs), ...strays]
}

export function workspacesBySession({ workspaces }: Catalog): Map<string, WorkspaceEntry> {
  return new Map(workspaces.flatMap((workspace) => workspace.sessionIds.map((id) => [id, workspace])))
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
  const sessions = catalog.sessions.map((session) => ({ ...session, logs: session.logs.filter(stays) }))
  return narrow(
    catalog,
    sessions.filter(({ logs }) => logs.length > 0),
    catalog.strays.filter(stays),
  )
}

/** How a catalog that was read from outside contradicts itself, if it does. */
export function contradictionIn(catalog: Catalog): string | undefined {
  const files = filesOf(catalog)
  if (new Set(files.map(({ file }) => file)).size < files.length) return 'it lists a file twice'
  if (new Set(catalog.sessions.map(({ id }) => id)).size < catalog.sessions.length) return 'it lists a session twice'
  const odd = catalog.sessions.find(({ id, logs }) =>
    logs.some(({ header }, at) => header.id !== id || header.version <= (logs[at - 1]?.header.version ?? -1)),
  )
  return odd && `the headers of session ${odd.id} disagree with it`
}
