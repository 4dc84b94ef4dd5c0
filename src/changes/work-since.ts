// Tells from a log's content what has been added since a change wrote it. Nothing goes by what is earlier or
// later, because clocks get set back.
import { isDeepStrictEqual } from 'node:util'
import type { AnyLog } from '../dsh/log/log.js'
import { readTail, type Tail } from '../dsh/log/tail.js'
import { holdsWorkOf, readWorkMarks } from '../dsh/log/work-marks.js'
import { checksumOf } from '../system/checksum.js'
import type { JournalStep, Rows } from './journal.js'
import { sizeInStamp } from './plan.js'
import { RowDigest, rowsOf } from './written-log.js'

export interface Since {
  /** There is more than housekeeping, or that cannot be ruled out. */
  work: boolean
  /** The title that the log was given. */
  rename?: string
}

const WORK: Since = { work: true }

function judge({ work, rename, permissions, permissionsBefore, facts }: Tail): Since {
  // Opening a session may add the settings that it lacks. Changing one is the user's doing.
  const changesSetting = [...permissions].some(
    ([type, setting]) => permissionsBefore.has(type) && permissionsBefore.get(type) !== setting,
  )
  return { work: work || changesSetting || facts.fault !== undefined, rename }
}

/** Of the log that a step wrote. A step from dsh-pack 0.1.0 has no checksum, so only its size says where it ended. */
export async function sinceWritten(log: AnyLog, step: JournalStep): Promise<Since> {
  const size = sizeInStamp(step.after)
  const start = log.start(size)
  const isStartIntact =
    log.size >= size && (step.checksum === undefined || step.checksum === (await checksumOf(start.read())))
  if (isStartIntact && log.size === size) return { work: false }
  if (!log.header) return WORK
  if (step.rows) return sinceRows(log, step.rows)
  if (!isStartIntact || (await start.facts()).wholeBytes !== size) return WORK
  return sinceRows(log, await rowsOf(start))
}

async function sinceRows(log: AnyLog, written: Rows): Promise<Since> {
  const digest = new RowDigest()
  const tail = await readTail(log, (_, line) => {
    if (digest.count === written.count) return true
    digest.add(line)
    return false
  })
  return isDeepStrictEqual(digest.rows, written) ? judge(tail) : WORK
}

/** Of a generation that DSH made from `source`. */
export async function sinceMigrated(log: AnyLog, source: AnyLog | undefined): Promise<Since> {
  if (!log.header || !source?.header) return WORK
  const before = await readWorkMarks(source)
  const now = await readWorkMarks(log)
  const rename = now.renames.slice(before.renames.length).at(-1)
  return { work: now.facts.fault !== undefined || !holdsWorkOf(before, now), rename }
}
