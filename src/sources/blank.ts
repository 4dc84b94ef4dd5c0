// A session with no turn is blank. DSH hides it and its New Session button reuses it, so one that is on two machines
// becomes two unrelated conversations under one id.
import { isTorn } from '../dsh/log/facts.js'
import { isSubagent, parentOf } from '../dsh/log/header.js'
import { NEWEST_KNOWN_VERSION, shortId } from '../dsh/layout.js'
import { readFacts } from '../dsh/log/read-facts.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { count } from '../system/words.js'
import { formatOf, headerOf, type LogEntry, narrow, type SessionEntry } from './catalog.js'
import type { Selection } from './select.js'
import type { Source } from './source.js'

/** A blank log has a few hundred bytes. One that is far larger is not worth decoding to see. */
const MAX_BLANK_BYTES = 64 * 1024
const MAX_IDS_SHOWN = 5

function hasCachedTurn({ cache }: SessionEntry): boolean {
  return cache.some(({ record }) => {
    const listing = record.rows.sessionListMetadata?.val as { blank?: unknown } | null | undefined
    return listing?.blank === false
  })
}

/** A log that is damaged, torn or of a later format may hold turns that we do not see. */
async function isBlankLog(source: Source, log: LogEntry): Promise<boolean> {
  if (log.header.version > NEWEST_KNOWN_VERSION) return false
  let facts = source.factsOf(log.file)
  if (!facts) {
    const opened = log.size <= MAX_BLANK_BYTES ? source.open(log.file) : undefined
    if (!opened) return false
    facts = await readFacts(opened.chunks, formatOf(source.catalog, log))
  }
  return facts.turns === 0 && !facts.fault && !isTorn(facts)
}

async function isBlank(source: Source, session: SessionEntry): Promise<boolean> {
  if (hasCachedTurn(session) || isSubagent(headerOf(session))) return false
  for (const log of session.logs) if (!(await isBlankLog(source, log))) return false
  return true
}

/** Takes the blank sessions out of a source's catalog and says so, unless the selection names sessions by id. */
export async function leaveBlankAtHome(source: Source, selection: Selection, job: Job): Promise<void> {
  if (selection.ids?.length) return
  const { catalog, location } = source
  const parents = new Set(catalog.sessions.map((session) => parentOf(headerOf(session))))
  const withStrays = new Set(catalog.strays.map(({ session }) => session))
  const blank = new Set<string>()
  for (const session of catalog.sessions) {
    const { id } = session
    if (!parents.has(id) && !withStrays.has(id) && (await isBlank(source, session))) blank.add(id)
    if (job.isBreathDue) await job.advance()
  }
  if (blank.size === 0) return

  const ids = [...blank].slice(0, MAX_IDS_SHOWN).map(shortId)
  const advice = `To take one, give its id: ${ids.join(', ')}${blank.size > ids.length ? ', …' : '.'}`
  const taken = catalog.sessions.filter(({ id }) => !blank.has(id))
  if (taken.length + catalog.strays.length === 0)
    throw new PackError('no-match', `Every chosen session in ${location} is blank: it has no turn.`, advice)
  source.catalog = narrow(catalog, taken, catalog.strays)
  job.notes.push(
    `Left out ${count(blank.size, 'blank session')}, which DSH would reuse for a new conversation. ${advice}`,
  )
}
