// How an archive's manifest and a snapshot describe a source. Only they use it; docs/format.md has the layout.
import * as z from 'zod/mini'
import { headerSchema, MAX_HEADER_BYTES, naturalSchema } from '../../dsh/log/header.js'
import { recordSchema } from '../../dsh/storage/cache.js'
import { workspaceSchema } from '../../dsh/storage/registry.js'
import { msg, type Text } from '../../messages/message.js'
import { storedText } from '../../messages/stored.js'
import { flatten } from '../../system/collections.js'
import { MAX_TIME } from '../../system/dates.js'

const timeSchema = naturalSchema.check(z.lte(MAX_TIME))

const fileSchema = z.object({
  /** The file's name within its source. */
  file: z.string(),
  size: naturalSchema,
  /** Of the file in its root, to see whether it has changed; archives have none. */
  fingerprint: z.optional(z.string()),
})

const logSchema = z.extend(fileSchema, {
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
  cache: z.array(z.object({ version: naturalSchema, record: recordSchema })),
  cacheFingerprint: z.optional(z.string()),
})

export const plainFileSchema = z.extend(fileSchema, {
  path: z.string(),
  session: z.optional(z.string()),
  link: z.optional(z.string()),
  omitted: z.optional(z.boolean()),
  executable: z.optional(z.boolean()),
  folderId: z.optional(z.string()),
})
const straySchema = z.extend(fileSchema, { path: z.string(), session: z.string(), code: z.string(), cause: storedText })

export const catalogSchema = z.object({
  createdAt: timeSchema,
  /** The machine. */
  origin: z.object({ host: z.string(), platform: z.string(), home: z.string() }),
  compressed: z.boolean(),
  workspaces: z.array(z.extend(workspaceSchema, { id: z.string() })),
  sessions: z.array(sessionSchema),
  strays: z.array(straySchema),
  files: z.optional(z.array(plainFileSchema)),
})

export type Catalog = z.infer<typeof catalogSchema>
export type FileEntry = z.infer<typeof fileSchema>
export type SessionEntry = z.infer<typeof sessionSchema>
export type LogEntry = z.infer<typeof logSchema>
export type PlainEntry = z.infer<typeof plainFileSchema>
export type StrayEntry = z.infer<typeof straySchema>
export type WorkspaceEntry = Catalog['workspaces'][number]

export function entriesOf({ sessions, strays, files = [] }: Catalog): (LogEntry | PlainEntry)[] {
  return [...flatten(sessions, ({ logs }) => logs), ...strays, ...files]
}

export function attachmentFile(sha256: string): string {
  return `attachments/${sha256}`
}

/** How a catalog that was read from outside contradicts itself, if it does. */
export function contradictionIn(catalog: Catalog): Text | undefined {
  const files = entriesOf(catalog)
  if (new Set(files.map(({ file }) => file)).size < files.length) return msg('sources.file-twice')
  if (new Set(catalog.sessions.map(({ id }) => id)).size < catalog.sessions.length) return msg('sources.session-twice')
  const odd = catalog.sessions.find(({ id, logs }) =>
    logs.some(({ header }, at) => header.id !== id || header.version <= (logs[at - 1]?.header.version ?? -1)),
  )
  return odd && msg('sources.headers-differ', { id: odd.id })
}
