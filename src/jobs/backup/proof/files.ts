// The files of a snapshot, by kind, that are among some of its contents.
import { attachmentFile, type PlainEntry, type SessionEntry } from '../../../sources/catalog/catalog.js'
import type { Content } from '../../../sources/repository/format/records.js'
import type { Snapshot } from '../../../sources/repository/format/snapshot.js'
import { type StoredFile, storedLog, storedStray } from '../../../sources/repository/format/stored-file.js'

export type Contents = ReadonlyMap<string, Content>

export function logsAmong(snapshot: Snapshot, { logs }: SessionEntry, contents: Contents): StoredFile[] {
  return logs.flatMap((log) => {
    const content = contents.get(log.file)
    return content ? storedLog(snapshot, log, content) : []
  })
}

export function straysAmong(snapshot: Snapshot, contents: Contents): StoredFile[] {
  return storedAsBytes(snapshot, snapshot.records.strays, contents)
}

/** Logs and strays. */
export function filesAmong(snapshot: Snapshot, contents: Contents): StoredFile[] {
  if (contents.size === 0) return []
  const files: StoredFile[] = []
  for (const session of snapshot.records.sessions.values())
    if (session.logs.some(({ file }) => contents.has(file))) files.push(...logsAmong(snapshot, session, contents))
  return [...files, ...straysAmong(snapshot, contents)]
}

/** Those beside a log. */
export function sideFilesAmong(snapshot: Snapshot, contents: Contents): StoredFile[] {
  return storedAsBytes(snapshot, snapshot.records.files.values(), contents)
}

export function attachmentsAmong(contents: Contents): Content[] {
  const folder = attachmentFile('')
  return [...contents.values()].filter(({ file }) => file.startsWith(folder))
}

function storedAsBytes(snapshot: Snapshot, entries: Iterable<PlainEntry>, contents: Contents): StoredFile[] {
  const files: StoredFile[] = []
  for (const { file, path, session } of entries) {
    const content = contents.get(file)
    if (content && session !== undefined) files.push(storedStray(snapshot, { session, path }, content))
  }
  return files
}
