// A source may hold a session more than once. DSH reads one copy, and another may have more turns.
import { posix } from 'node:path'
import { byVersion } from '../../dsh/layout.js'
import { type Message, msg } from '../../messages/message.js'
import { compareSessions } from '../../session/compare-sessions.js'
import { rewriteLog } from '../../session/rewrite.js'
import type { Session } from '../../session/session.js'
import { copyWithFurtherTurns } from '../../session/spare-copies.js'
import type { PlainFile, Source } from '../../sources/source.js'
import { keyBy } from '../../system/collections.js'
import type { Job } from '../../system/job.js'

interface Spare extends PlainFile {
  /** What to say if the log has turns of its own too. */
  conflict: Message
}

/** Each session gains the turns that only another copy has: one beside its log, or a stray, as in a second folder. */
export async function withSpareTurns(source: Source, job: Job): Promise<Source> {
  const sparesById = Map.groupBy(sparesIn(source), ({ session }) => session)
  const sessions: Session[] = []
  for (let session of source.sessions) {
    for (const spare of sparesById.get(session.id) ?? []) session = await mergeSpare(session, spare, job)
    sessions.push(session)
  }
  return { ...source, sessions }
}

/** The files that may be copies. A restore puts a stray into the quarantine, where doctor does not offer it. */
function sparesIn({ files, strays }: Source): Spare[] {
  const spares: Spare[] = []
  for (const file of files) {
    const { session: id, path } = file
    if (id !== undefined)
      spares.push({ ...file, conflict: msg('restore.spare-conflict', { id, name: posix.basename(path) }) })
  }
  for (const stray of strays) {
    const { session: id, path } = stray
    spares.push({ ...stray, conflict: msg('restore.stray-conflict', { id, path }) })
  }
  return spares
}

async function mergeSpare(session: Session, { file, path, conflict }: Spare, job: Job): Promise<Session> {
  const { id, header } = session
  await job.advance()
  const spare = await copyWithFurtherTurns(file, session.logs)
  if (!spare) return session
  const { outcome, replacements, retitled, outdated } = await compareSessions(session.logs, [spare])
  if (outcome === 'conflict') job.problems.push({ code: 'spare-copy', session: id, path, message: conflict })
  if (replacements.length === 0) return session

  job.notes.push(msg('restore.spare-merged', { id, name: path }))
  const logs = keyBy(
    session.logs.filter((log) => !outdated.includes(log)),
    ({ version }) => version,
  )
  for (const { log, rename } of retitled ? [...replacements, retitled] : replacements) {
    const merged = await rewriteLog(log, { cwd: header.cwd, rename })
    await merged.facts()
    logs.set(merged.version, merged)
  }
  return session.with({ logs: [...logs.values()].sort(byVersion) })
}
