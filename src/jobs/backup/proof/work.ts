// Compares two stored copies of a file whose bytes differ.
import { isCurrent, isTorn } from '../../../dsh/log/facts.js'
import { type AnyLog, hasHeader, type Log } from '../../../dsh/log/log.js'
import { compareLogs } from '../../../session/compare-logs.js'
import type { Packs } from '../../../sources/repository/format/packs.js'
import { logOfStored, type StoredFile } from '../../../sources/repository/format/stored-file.js'
import { concat, slice } from '../../../system/chunks.js'
import { holdsFramesOf } from './frames.js'

/** Whether every turn and title that can be got out of `file` is in `holder` too. It reads both. */
export async function holdsWorkOf(holder: StoredFile, file: StoredFile, packs: Packs): Promise<boolean> {
  const older = logOfStored(file, packs)
  const newer = logOfStored(holder, packs)
  if (!file.facts || file.facts.fault) return holdsFramesOf(newer, older)
  // 0.1.0 took some damaged logs for torn ones.
  if (isTorn(file.facts) && !isCurrent(file.facts) && (await older.facts()).fault) return holdsFramesOf(newer, older)
  if (!hasHeader(newer) || !holder.facts || holder.facts.fault || holder.facts.turns < file.facts.turns) return false
  if (!(await holdsEventsOf(newer, older))) return false
  // A flipped bit in a frame's length looks like a torn tail, and hides every frame behind it.
  if (isTorn(file.facts) && !(await holdsFramesOf(newer, tailOf(older, file.facts.wholeBytes)))) return false
  if (!isTorn(holder.facts)) return true
  // No checksum covers the lines of a torn frame, so they cannot stand in for a whole one.
  return holdsEventsOf(newer.start(holder.facts.wholeBytes), older.start(file.facts.wholeBytes))
}

/** The header, and what follows the complete frames. */
function tailOf(log: AnyLog, wholeBytes: number): AnyLog {
  const size = log.headerBytes + log.size - wholeBytes
  return log.with({ size, read: () => concat(log.start(log.headerBytes).read(), slice(log.read(), wholeBytes)) })
}

async function holdsEventsOf(newer: Log, older: AnyLog): Promise<boolean> {
  const { localWork, localRename, lostTitle, localDamaged, incomingDamaged } = await compareLogs(older, newer)
  if (localDamaged || incomingDamaged || localWork) return false
  return localRename === undefined && lostTitle === undefined
}
