import { createHash } from 'node:crypto'
import type { LogFacts } from '../../dsh/log/facts.js'
import type { Header } from '../../dsh/log/header.js'
import { Log, startsWithHeader } from '../../dsh/log/log.js'
import { msg, type Text } from '../../messages/message.js'
import { Session } from '../../session/session.js'
import type { Chunks } from '../../system/chunks.js'
import { flatten } from '../../system/collections.js'
import type { PackError } from '../../system/errors.js'
import type { SourceFile } from '../../system/source-file.js'
import { narrow, type Source } from '../source.js'
import { attachmentFile, type Catalog, type LogEntry, type SessionEntry } from './catalog.js'

/** The bytes that a catalog describes. Reading a file to its end throws `damaged(…)` if it is not as it was stored. */
export interface StoredFiles {
  readonly location: Text
  /** Undefined for a file that is not there. */
  find(name: string): (SourceFile & { facts?: LogFacts }) | undefined
  damaged(cause: Text): PackError
}

/** A file that the catalog lists and that is not there is left out. */
export function fromCatalog(catalog: Catalog, stored: StoredFiles): Source {
  const { createdAt, origin, compressed, workspaces } = catalog
  const sessions = flatten(catalog.sessions, ({ logs: entries, modifiedAt, mark, cache }) => {
    const logs = entries.map((entry) => storedLogOf(entry, compressed, stored)).filter((log) => log !== undefined)
    return logs.length > 0 ? [new Session({ logs, modifiedAt, mark, readCache: () => cache })] : []
  })
  const strays = flatten(catalog.strays, ({ file: name, path, session, code, cause }) => {
    const file = stored.find(name)
    return file ? [{ file, path, session, code, cause }] : []
  })
  const files = flatten(catalog.files ?? [], ({ file: name, path, session, link, omitted, executable }) => {
    const file = stored.find(name)
    return file ? [{ file, path, session, link, omitted, executable }] : []
  })
  const goneFolders = new Set(catalog.sessions.filter((each) => each.folderGone).map((each) => headerOf(each)?.cwd))
  const source: Source = {
    location: stored.location,
    createdAt,
    machine: origin,
    compressed,
    workspaces,
    sessions,
    strays,
    files,
    listsEveryWorkspace: true,
    isFolderGone: (folder) => goneFolders.has(folder),
    hasAttachment: ({ sha256 }) => stored.find(attachmentFile(sha256)) !== undefined,
    attachment: ({ sha256 }) => Promise.resolve(storedAttachment(sha256, stored) ?? 'missing'),
  }
  return narrow(source, sessions)
}

/** The header of the generation that DSH reads. */
export function headerOf({ logs }: SessionEntry): Header | undefined {
  return logs.at(-1)?.header
}

/** Reading it checks that its header is the one that the catalog claims. */
export function storedLogOf(entry: LogEntry, compressed: boolean, stored: StoredFiles): Log | undefined {
  const file = stored.find(entry.file)
  if (!file) return undefined
  const { header, headerBytes } = entry
  const log: Log = new Log({
    path: entry.file,
    version: header.version,
    compressed,
    header,
    headerBytes,
    size: file.size,
    read: (reading) => withCheckedHeader(file.read(reading), log, stored),
    facts: file.facts,
  })
  return log
}

async function* withCheckedHeader(chunks: Chunks, log: Log, stored: StoredFiles): AsyncGenerator<Buffer> {
  let isChecked = false
  let held: Buffer | undefined
  for await (const next of chunks) {
    const chunk: Buffer = held ? Buffer.concat([held, next]) : next
    held = undefined
    if (!isChecked && chunk.length < log.headerBytes) {
      held = Buffer.from(chunk)
      continue
    }
    isChecked ||= await startsWithHeader(chunk, log)
    if (!isChecked) break
    yield chunk
  }
  if (!isChecked) throw stored.damaged(msg('sources.header-differs', { path: log.path }))
}

/** Other sessions may come to share an attachment, so its bytes must be the ones that its name promises. */
export function storedAttachment(sha256: string, stored: StoredFiles): SourceFile | undefined {
  const file = stored.find(attachmentFile(sha256))
  return file && { path: file.path, size: file.size, read: () => withCheckedName(file, sha256, stored) }
}

async function* withCheckedName(file: SourceFile, sha256: string, stored: StoredFiles): AsyncGenerator<Buffer> {
  const hash = createHash('sha256')
  for await (const chunk of file.read()) {
    hash.update(chunk)
    yield chunk
  }
  if (hash.digest('hex') !== sha256) throw stored.damaged(msg('verify.wrong-content', { file: file.path }))
}
