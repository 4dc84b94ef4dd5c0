// The projection cache: titles, and what its rows say about logs.
import { cacheGroups } from '../../changes/storage-steps.js'
import { AGGREGATE_CACHE, inRoot } from '../../dsh/layout.js'
import { isSubagent } from '../../dsh/log/header.js'
import { withFigures } from '../../dsh/storage/cache-figures.js'
import {
  cachedTitleOf,
  cacheFor,
  generationsOf,
  isListedBy,
  lastSeqIn,
  type SessionCache,
  titleIn,
} from '../../dsh/storage/cache-record.js'
import { type CacheEntry, recordFaults, recordSchema, recordsOf } from '../../dsh/storage/cache.js'
import { hasByteOrderMark } from '../../dsh/storage/storage-file.js'
import { msg } from '../../messages/message.js'
import { mapConcurrently } from '../../system/concurrency.js'
import { validate } from '../../system/json.js'
import { statOf } from '../../system/read.js'
import { checkStorageFile } from './check-storage-file.js'
import type { Examination } from './examination.js'
import type { CheckedSession } from './session.js'

const REBUILDS = msg('doctor.fix-record')

interface Entries {
  entries: CacheEntry[]
  /** The one that this home's DSH lists the session by. */
  shown: CacheEntry | undefined
}

export async function checkCache(exam: Examination, sessions: Map<string, CheckedSession>): Promise<void> {
  const { cache } = exam.state
  const isBroken = await checkStorageFile(exam, cache.aggregate, exam.stopsOnly('0.1'), msg('doctor.fix-cache'))
  if (cache.aggregate.fault && !isBroken) return
  const faults = recordFaults(cache.aggregate.value)
  for (const [session, fault] of faults)
    exam.repairable({
      code: 'bad-cache-record',
      severity: exam.stopsOnly('0.1'),
      session,
      path: AGGREGATE_CACHE,
      message: msg('common.fault-of', { path: AGGREGATE_CACHE, reason: fault }),
      fix: REBUILDS,
    })

  const records = new Map<string, SessionCache>()
  const isExplained =
    (!!cache.aggregate.fault && !usesFiles(exam)) ||
    (!cache.hasAggregate && !cache.hasFolder && !exam.state.registry.bytes)
  await mapConcurrently([...sessions], 4, async ([id, session]) => {
    await exam.job.advance()
    const { entries, shown, isFileBroken } = readEntries(exam, id)
    const isReported = isFileBroken || faults.has(id)
    const isWanted = await checkRecord(exam, session, { entries, shown }, isExplained || isReported)
    if (exam.options.deep && !session.outdatesCache) await checkLogEnd(exam, session, entries)
    const isOutdated = session.outdatesCache && entries.length > 0
    if (exam.options.fix && (isWanted || isReported || isOutdated)) {
      const logs = session.generations.map(({ log }) => log)
      records.set(id, await withFigures(await cacheFor(logs, session.outdatesCache ? [] : entries), logs))
    }
  })

  const sound = (): Map<string, unknown> =>
    new Map([...recordsOf(cache.aggregate.value)].filter(([id]) => !faults.has(id)))
  exam.groups.push(...cacheGroups(exam.state, records, isBroken || faults.size > 0 ? sound() : undefined))
}

/** 0.2 reads the aggregate only to import it, before it has a folder of its own. */
function usesFiles({ dsh, state }: Examination): boolean {
  return dsh === '0.2' && state.cache.hasFolder
}

/** DSH passes over a per-session file that it cannot use. */
function readEntries(exam: Examination, session: string): Entries & { isFileBroken: boolean } {
  const { cache } = exam.state
  const file = cache.fileOf(session)
  const own = cache.fromFile(session, file)
  const shared = cache.fromAggregate(session)
  const entries = [own, shared].filter((entry) => entry !== undefined)
  const shown = usesFiles(exam) ? own : shared
  const offSchema = file?.value && validate(recordSchema, file.value.record).fault
  const fault =
    offSchema ?? file?.fault ?? (file && hasByteOrderMark(file) ? msg('doctor.has-byte-order-mark') : undefined)
  if (fault)
    exam.repairable({
      code: 'bad-cache-record',
      severity: 'cosmetic',
      session,
      path: file!.path,
      message: msg('common.fault-of', { path: file!.path, reason: fault }),
      fix: REBUILDS,
    })
  return { entries, shown, isFileBroken: !!fault }
}

/** Whether the session needs a new record. */
async function checkRecord(
  exam: Examination,
  { header, read }: CheckedSession,
  { entries, shown }: Entries,
  isExplained: boolean,
): Promise<boolean> {
  const { id: session } = header
  const isStale = shown !== undefined && !isListedBy(exam.dsh, shown.record, header)
  const isOptional = isSubagent(header) && !isExplained
  if (!isStale && (isOptional || titleIn(shown?.record) !== undefined)) return false
  if (!isStale && cachedTitleOf(header, entries) === undefined && !(await read.log.facts()).title) return false
  const finding = isStale
    ? {
        code: 'stale-identity',
        message: msg('doctor.stale-record', { session }),
      }
    : {
        code: 'missing-title',
        message: msg('doctor.no-title', { session }),
      }
  if (!isExplained) exam.repairable({ ...finding, severity: 'cosmetic', session, fix: REBUILDS })
  return true
}

/** A log that is cut at a frame boundary looks whole. A row from beyond its end is the one sign. */
async function checkLogEnd(
  exam: Examination,
  { header, generations }: CheckedSession,
  entries: CacheEntry[],
): Promise<void> {
  const logs = generations.map(({ log }) => log)
  for (const { record } of entries) {
    const candidates = generations.filter(({ log }) => generationsOf(record, logs).includes(log))
    const facts = await mapConcurrently(candidates, 1, ({ log }) => log.facts())
    const [reached, lastSeq] = [lastSeqIn(record), Math.max(...facts.map((each) => each.lastSeq))]
    // DSH may have written both since the log was read.
    const isUnchanged = candidates.every(
      ({ file }) => statOf(inRoot(exam.state.path, file.path))?.size === file.stats.size,
    )
    if (facts.length === 0 || reached <= lastSeq || facts.some(({ fault }) => fault) || !isUnchanged) continue
    const { path } = candidates.at(-1)!.file
    const message = msg('doctor.cut-short', { path, lastSeq, reached })
    return exam.unrepairable({
      code: 'log-cut-short',
      severity: 'loses-session',
      session: header.id,
      path,
      message,
      fix: exam.restoreAdvice(header.id),
    })
  }
}
