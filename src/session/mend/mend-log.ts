// Finds out whether a DSH refuses the events of a log, and makes a log that it accepts.
import type { DshVersion } from '../../dsh/dsh-version.js'
import { EventChecker } from '../../dsh/events/event-checker.js'
import type { FindImage } from '../../dsh/events/images.js'
import { readerOf, type Refusal } from '../../dsh/events/reader.js'
import { NEWEST_KNOWN_VERSION } from '../../dsh/layout.js'
import { isSubagent } from '../../dsh/log/header.js'
import type { Log } from '../../dsh/log/log.js'
import type { Event } from '../../dsh/log/rows.js'
import type { Job } from '../../system/job.js'
import { type EventMends, withMendedEvents } from './mend-event.js'
import { withOpening } from './opening.js'
import { type Events, rewriteEvents } from './rewrite-events.js'

export interface MendOptions extends EventMends {
  dsh: DshVersion
}

/**
 * Reads the log once, for each DSH that is asked about. There is none for a damaged log, whose facts then have a fault,
 * nor for a format that is later than we know.
 */
export async function refusalsIn(
  log: Log,
  dshs: DshVersion[],
  { findImage, job }: { findImage?: FindImage; job?: Job } = {},
): Promise<Partial<Record<DshVersion, Refusal>>> {
  const checkers = dshs.map((dsh) => ({ dsh, checker: new EventChecker(readerOf(dsh, log.header), findImage) }))
  function onEvent(event: Event | undefined): void {
    for (const { checker } of checkers) {
      if (event) checker.check(event)
      else checker.skip()
    }
  }
  const { fault, lastSeq } = await log.scan({ job, thorough: true, onEvent })
  if (fault || log.version > NEWEST_KNOWN_VERSION) return {}
  return Object.fromEntries(checkers.map(({ dsh, checker }) => [dsh, checker.finish(lastSeq)]))
}

export async function refusalIn(log: Log, { dsh, findImage }: MendOptions): Promise<Refusal | undefined> {
  return (await refusalsIn(log, [dsh], { findImage }))[dsh]
}

/** Whether it is a subagent as 0.1 writes them all, and 0.2 refuses. This reads only the start of its own events. */
export async function hasOldDescriptor(log: Log): Promise<boolean> {
  if (!isSubagent(log.header)) return false
  const isWanted = (type: string): boolean => type === 'subagent/descriptor' || type === 'step/start'
  for await (const { type, seq = 0, data } of log.events(isWanted))
    if (seq >= (log.header.seedLength ?? 0)) return type === 'subagent/descriptor' && data?.version !== 3
  return false
}

/**
 * A log with the same messages that this DSH accepts, or undefined if our mends do not give one. For 0.2, a v0 log is
 * mended as v1, to lie beside the original, on which 0.1 can go on. Any other keeps its version.
 */
export async function mendLog(log: Log, options: MendOptions): Promise<Log | undefined> {
  const { dsh } = options
  const header = dsh === '0.2' && log.version === 0 ? { ...log.header, version: 1 } : log.header
  const reader = readerOf(dsh, header)
  const mend = (events: Events): Events => withOpening(withMendedEvents(events, reader, options), reader)
  const mended = await rewriteEvents(log, mend, { header })
  if (!mended || (await refusalIn(mended, options))) return undefined
  return (await mended.facts()).fault ? undefined : mended
}
