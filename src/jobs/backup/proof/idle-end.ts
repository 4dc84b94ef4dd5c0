// A log that was opened here and continued elsewhere is replaced by one that lacks only its last few events.
import { isTorn } from '../../../dsh/log/facts.js'
import { meaningOf } from '../../../dsh/log/housekeeping.js'
import { LineSplitter } from '../../../dsh/log/lines.js'
import { type Event, parseEvent } from '../../../dsh/log/rows.js'
import type { Packs } from '../../../sources/repository/format/packs.js'
import { hasSameBytes, lengthOf } from '../../../sources/repository/format/range.js'
import { isWhole, logOfStored, type StoredFile } from '../../../sources/repository/format/stored-file.js'
import { hasCode } from '../../../system/errors.js'

/** An end that is longer than this is taken to hold work. */
const MAX_IDLE_BYTES = 16 * 1024

/**
 * The start that `file` shares with `holder`, if all that follows is housekeeping or the title that `holder` has too.
 * Only that end is read, where a comparison would fetch both logs.
 */
export async function withoutIdleEnd(
  file: StoredFile,
  holder: StoredFile,
  packs: Packs,
): Promise<StoredFile | undefined> {
  const { facts, log, ranges } = file
  if (!log || !facts || facts.fault || isTorn(facts) || !isWhole(holder)) return undefined
  const shared = ranges.findIndex((range, at) => at > 0 && !hasSameBytes(range, holder.ranges[at]))
  const end = ranges.slice(shared)
  if (shared < 2 || lengthOf(end) > MAX_IDLE_BYTES) return undefined

  const isIdle = (event: Event | undefined): boolean => {
    const meaning = meaningOf(event, log.header.version)
    return meaning.kind === 'rename' ? meaning.title === holder.facts?.title?.text : meaning.kind === 'housekeeping'
  }
  let isAllIdle = true
  let lastSeq: number | undefined
  const lines = new LineSplitter((line) => {
    const event = parseEvent(line)
    isAllIdle &&= isIdle(event)
    lastSeq = event?.seq
  })
  try {
    for await (const text of logOfStored({ ...file, log: undefined, ranges: end }, packs).text()) lines.push(text)
  } catch (error) {
    if (hasCode(error, 'bad-repository')) return undefined
    throw error
  }
  // An end that starts inside a frame decodes to nothing.
  return isAllIdle && lastSeq === facts.lastSeq ? { ...file, ranges: ranges.slice(0, shared) } : undefined
}
