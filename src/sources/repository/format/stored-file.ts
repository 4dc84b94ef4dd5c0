// A log or a stray as one snapshot holds it.
import { posix } from 'node:path'
import { parseLogName } from '../../../dsh/layout.js'
import type { LogFacts } from '../../../dsh/log/facts.js'
import { type AnyLog, Log } from '../../../dsh/log/log.js'
import { PackError } from '../../../system/errors.js'
import type { LogEntry, StrayEntry } from '../../catalog/catalog.js'
import type { SnapshotRef } from './names.js'
import type { Packs } from './packs.js'
import { hasSameBytes, isSameRange, lengthOf, type Range } from './range.js'
import type { Content } from './records.js'
import type { Snapshot } from './snapshot.js'

export interface StoredFile {
  snapshot: SnapshotRef
  session: string
  /** Its path in the root. */
  file: string
  compressed: boolean
  /** A log's first range is its header. */
  ranges: Range[]
  /** Both are absent for a stray. */
  log?: LogEntry
  facts?: LogFacts
}

export function storedLog({ ref, head }: Snapshot, log: LogEntry, { file, ranges, facts }: Content): StoredFile {
  return { snapshot: ref, session: log.header.id, file, compressed: head.catalog.compressed, ranges, log, facts }
}

export function storedStray(
  { ref }: Snapshot,
  { session, path }: Pick<StrayEntry, 'session' | 'path'>,
  { ranges }: Content,
): StoredFile {
  return { snapshot: ref, session, file: path, compressed: posix.basename(path).includes('.zstd'), ranges }
}

export function isWhole({ facts }: StoredFile): boolean {
  return facts !== undefined && !facts.fault
}

/** A move changes a log's header and nothing else. */
export function bodyRangesOf({ log, ranges }: StoredFile): Range[] {
  return log ? ranges.slice(1) : ranges
}

/** Whether `holder` starts with the bytes of `copy`, and DSH opens it if it opens `copy`. */
export function continues(holder: StoredFile, copy: StoredFile): boolean {
  if (isWhole(copy) && !isWhole(holder)) return false
  const held = bodyRangesOf(holder)
  return bodyRangesOf(copy).every((range, at) => hasSameBytes(range, held[at]))
}

/** Of a holder that continues `copy`: the ranges that stand in for other ones, and so could have rotted alone. */
export function standIns(holder: Range[], copy: Range[]): Range[] {
  return holder.slice(0, copy.length).filter((range, at) => !isSameRange(range, copy[at]))
}

/** Whether restore gets from `holder` all that it would get from `copy`, whatever has rotted. */
export function sharesRanges(holder: StoredFile, copy: StoredFile): boolean {
  return continues(holder, copy) && standIns(holder.ranges, copy.ranges).length === 0
}

/** Reading it throws `bad-repository` if its bytes cannot be had. */
export function logOfStored({ file, compressed, ranges, log }: StoredFile, packs: Packs): AnyLog {
  return new Log({
    path: file,
    version: log?.header.version ?? parseLogName(posix.basename(file))?.version ?? 0,
    compressed,
    header: log?.header,
    headerBytes: log?.headerBytes ?? 0,
    size: lengthOf(ranges),
    read: (reading) =>
      packs.read(ranges, (fault) => new PackError('bad-repository', packs.origin.explain(fault)), reading),
  })
}
