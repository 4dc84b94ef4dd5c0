import type { Log } from '../../dsh/log/log.js'
import type { SourceFile } from '../../system/source-file.js'
import type { Source } from '../source.js'
import type { Catalog, FileEntry, LogEntry, SessionEntry } from './catalog.js'

/** `entryOf` says how the writer has stored a file. */
export function toCatalog(source: Source, entryOf: (file: SourceFile) => FileEntry): Catalog {
  const { createdAt, machine, compressed, workspaces } = source
  const logEntry = (log: Log): LogEntry => {
    const { file, size, fingerprint } = entryOf(log)
    return { file, size, fingerprint, header: log.header, headerBytes: log.headerBytes }
  }
  const sessions = source.sessions.map(({ id, logs, header, modifiedAt, mark, cache }): SessionEntry => {
    const isGone = header.cwd !== undefined && source.isFolderGone(header.cwd)
    return { id, logs: logs.map(logEntry), modifiedAt, mark, folderGone: isGone || undefined, cache }
  })
  const strays = source.strays.map(({ file, ...about }) => ({ ...entryOf(file), ...about }))
  const files = source.files.map(({ file, ...about }) => ({ ...entryOf(file), ...about }))
  return { createdAt, origin: machine, compressed, workspaces, sessions, strays, files: files[0] && files }
}
