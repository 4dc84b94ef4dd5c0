// What a catalog that is read from an archive or a snapshot is held to.
import * as z from 'zod/mini'
import { recordSchema } from '../dsh/storage/cache.js'
import { headerSchema, MAX_HEADER_BYTES, naturalSchema } from '../dsh/log/header.js'
import { workspaceSchema } from '../dsh/storage/registry.js'
import { storedText } from '../messages/stored.js'
import { MAX_TIME } from '../system/dates.js'
import { type Catalog, filesOf } from './catalog.js'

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
  cache: z.array(z.object({ version: naturalSchema, record: recordSchema })),
  cacheFingerprint: z.optional(z.string()),
})

/** A file that DSH would take for a log but that is no generation of a session. It travels as bytes. */
const straySchema = z.object({
  ...fileShape,
  /** Where it was in its root. */
  path: z.string(),
  session: z.string(),
  code: z.string(),
  cause: storedText,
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
