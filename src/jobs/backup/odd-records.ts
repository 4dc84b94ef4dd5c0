// One record that the reader refuses would close the whole snapshot, so none is written.
import { msg } from '../../messages/message.js'
import { type SessionEntry, type StrayEntry } from '../../sources/catalog/catalog.js'
import { changeSchema, type Records } from '../../sources/repository/format/records.js'
import { attempt } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { validate } from '../../system/json.js'

/** Drops each cache entry that a snapshot cannot hold, and keeps the logs of a session that it cannot describe as bytes. */
export function withoutOddRecords(records: Records, earlier: Records, job: Job): Records {
  const odd = [...records.sessions.values()].filter(
    (session) => hasChanged(session, records, earlier) && !canBeStored(session, records),
  )
  if (odd.length === 0) return records

  const sessions = new Map(records.sessions)
  const contents = new Map(records.contents)
  const strays = [...records.strays]
  for (const session of odd) {
    const withoutCache = { ...session, cache: [] }
    if (canBeStored(withoutCache, records)) {
      sessions.set(session.id, withoutCache)
      continue
    }
    sessions.delete(session.id)
    for (const stray of straysOf(session)) {
      const { file, path, code } = stray
      strays.push(stray)
      contents.set(file, { file, ranges: contents.get(file)?.ranges ?? [] })
      job.problems.push({ code, session: session.id, path, message: msg('backup.odd-log', { path }) })
    }
  }
  return { ...records, sessions, contents, strays }
}

/** What is taken over from an earlier snapshot has been accepted by the reader already. */
function hasChanged({ id, logs, cache }: SessionEntry, { contents }: Records, earlier: Records): boolean {
  const hasNewCache = cache.length > 0 && cache !== earlier.sessions.get(id)?.cache
  return hasNewCache || logs.some(({ file }) => contents.get(file) !== earlier.contents.get(file))
}

function canBeStored(session: SessionEntry, { contents }: Records): boolean {
  const change = { sessions: [session], contents: session.logs.map(({ file }) => contents.get(file)) }
  // JSON that is nested deeply enough can be read, but not written.
  return validate(changeSchema, change).fault === undefined && attempt(() => JSON.stringify(session)) !== undefined
}

function straysOf({ id, logs }: SessionEntry): StrayEntry[] {
  const cause = msg('backup.odd-log-cause')
  return logs.map(({ file, size }) => ({ file, size, path: file, session: id, code: 'odd-log', cause }))
}
