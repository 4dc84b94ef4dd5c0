// A session with no turn is blank. DSH hides it and its New Session button reuses it, so one that is on two machines
// becomes two unrelated conversations under one id.
import { NEWEST_KNOWN_VERSION, shortId } from '../dsh/layout.js'
import { isTorn } from '../dsh/log/facts.js'
import { isSubagent, parentOf } from '../dsh/log/header.js'
import type { Log } from '../dsh/log/log.js'
import { msg } from '../messages/message.js'
import type { Session } from '../session/session.js'
import { copyWithFurtherTurns } from '../session/spare-copies.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { factsIfReadable } from './describe.js'
import type { Selection } from './select.js'
import { narrow, type PlainFile, setupOf, type Source } from './source.js'

/** A blank log has a few hundred bytes. One that is far larger is not worth decoding to see. */
const MAX_BLANK_BYTES = 64 * 1024
const MAX_IDS_SHOWN = 5

function hasCachedTurn({ cache }: Session): boolean {
  return cache.some(({ record }) => {
    const listing = record.rows.sessionListMetadata?.val as { blank?: unknown } | null | undefined
    return listing?.blank === false
  })
}

/** A log that is damaged, torn or of a later format may hold turns that we do not see. */
async function isBlankLog(log: Log, job: Job): Promise<boolean> {
  if (log.version > NEWEST_KNOWN_VERSION || log.size > MAX_BLANK_BYTES) return false
  const facts = await factsIfReadable(log, job)
  return facts !== undefined && facts.turns === 0 && !facts.fault && !isTorn(facts)
}

async function isBlank(session: Session, beside: PlainFile[], job: Job): Promise<boolean> {
  if (hasCachedTurn(session) || isSubagent(session.header)) return false
  for (const log of session.logs) if (!(await isBlankLog(log, job))) return false
  for (const { file } of beside) if (await copyWithFurtherTurns(file, session.logs)) return false
  return true
}

/** The ids of the blank sessions. */
export async function findBlank(source: Source, job: Job): Promise<Set<string>> {
  const { sessions, strays } = source
  const parents = new Set(sessions.map(({ header }) => parentOf(header)))
  const withStrays = new Set(strays.map(({ session }) => session))
  const files = Map.groupBy(source.files, ({ session }) => session)
  const blank = new Set<string>()
  for (const session of sessions) {
    const { id } = session
    if (!parents.has(id) && !withStrays.has(id) && (await isBlank(session, files.get(id) ?? [], job))) blank.add(id)
    if (job.isBreathDue) await job.advance()
  }
  return blank
}

/** Leaves the blank sessions out and says so, unless the selection names sessions by id. */
export async function withoutBlank(source: Source, selection: Selection, job: Job): Promise<Source> {
  if (selection.ids?.length) return source
  const { sessions, strays, location } = source
  const blank = await findBlank(source, job)
  if (blank.size === 0) return source

  const ids = [...blank].slice(0, MAX_IDS_SHOWN).map(shortId)
  const advice = msg('sources.take-blank', { ids: blank.size > ids.length ? [...ids, '…'] : ids })
  const taken = sessions.filter(({ id }) => !blank.has(id))
  if (taken.length + strays.length + setupOf(source).length === 0)
    throw new PackError('no-match', msg('sources.all-blank', { location }), advice)
  job.notes.push(msg('sources.blank-left-out', { count: blank.size, advice }))
  return narrow(source, taken)
}
