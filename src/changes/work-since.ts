import { copyOfFile, type LogFile } from '../dsh/inventory.js'
import { type LogCopy, readBodyFacts, startOf } from '../dsh/log-copy.js'
import { parseEvent } from '../dsh/rows.js'
import { readTail, type Tail } from '../dsh/tail.js'
import type { Journal } from './journal.js'
import { sizeInStamp } from './plan.js'

/**
 * What has been appended to a log since a change wrote it with this stamp. Where DSH has rewritten a torn tail, or
 * made a new generation, sizes say nothing and the events' times decide.
 */
async function tailSince(log: LogCopy, { time }: Journal, stamp: string | undefined): Promise<Tail> {
  const size = stamp === undefined ? undefined : sizeInStamp(stamp)
  const written = size === undefined ? undefined : await readBodyFacts(startOf(log, size))
  if (written && written.wholeBytes === size) return readTail(log, ({ firstSeq }) => firstSeq > written.lastSeq)
  return readTail(log, (_, line) => (parseEvent(line)?.time ?? 0) >= time)
}

/** Whether a log has more than housekeeping since a change, and the title that it was given since. */
export async function changesSince(
  root: string,
  log: LogFile,
  journal: Journal,
  stamp?: string,
): Promise<{ work: boolean; rename?: string }> {
  if (!log.header) return { work: !stamp || log.stats.size > sizeInStamp(stamp) }
  const { work, rename, permissions, permissionsBefore, facts } = await tailSince(copyOfFile(root, log), journal, stamp)
  // Opening a session may add the settings that it lacks. Changing one is the user's doing.
  const changesSetting = [...permissions].some(
    ([type, setting]) => (permissionsBefore.get(type) ?? setting) !== setting,
  )
  const hasUnreadableEnd = !!facts.fault && log.stats.size > sizeInStamp(stamp)
  return { work: work || changesSetting || hasUnreadableEnd, rename }
}
