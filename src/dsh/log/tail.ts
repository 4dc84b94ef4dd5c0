// What the end of a log holds.
import type { LogFacts } from './facts.js'
import { isInterruptedEnd, isPermissionEvent, meaningOf } from './housekeeping.js'
import type { Line } from './lines.js'
import type { AnyLog } from './log.js'
import { parseEvent, type Row } from './rows.js'

/** The end of a log, from some line on. */
export interface Tail {
  /** Of the whole log. */
  facts: LogFacts
  firstSeq?: number
  /** Whether it holds anything but housekeeping, permissions and a rename. */
  work: boolean
  turns: number
  /** The title that the user gave last. */
  rename?: string
  /** Each permission setting that the tail makes, by event type. */
  permissions: Map<string, unknown>
  permissionsBefore: Map<string, unknown>
}

/** A line that is no event, as a later format may have them, is taken for work that comes after every `seq`. */
const UNKNOWN_ROW: Row = { type: '', firstSeq: Infinity, lastSeq: Infinity }

/** What has been read of a whole start of a log. */
type Start = Pick<Tail, 'facts' | 'permissionsBefore'>

/** The tail starts at the first line that `startsTail` accepts. Given a `start`, only what follows that is decoded. */
export async function readTail(
  log: AnyLog,
  startsTail: (row: Row, line: Line) => boolean,
  start?: Start,
): Promise<Tail> {
  const permissionsBefore = new Map(start?.permissionsBefore)
  const tail: Omit<Tail, 'facts'> = { work: false, turns: 0, permissions: new Map(), permissionsBefore }
  let isInTail = false
  let isAfterStepEnd = false

  const readBefore = ({ type }: Row, line: Line): void => {
    if (!isPermissionEvent(type)) return
    const meaning = meaningOf(parseEvent(line), log.version)
    if (meaning.kind === 'permission') tail.permissionsBefore.set(type, meaning.setting)
  }

  const readInTail = ({ type, firstSeq }: Row, line: Line): void => {
    tail.firstSeq ??= firstSeq
    if (type === 'turn/start') tail.turns++
    // Once there is work, only titles and permissions are worth parsing.
    if (tail.work && type !== 'session/title' && !isPermissionEvent(type)) return

    const event = parseEvent(line)
    if (isAfterStepEnd && !isInterruptedEnd(event)) tail.work = true
    isAfterStepEnd = type === 'step/end'
    const meaning = meaningOf(event, log.version)
    if (meaning.kind === 'permission') tail.permissions.set(type, meaning.setting)
    if (meaning.kind === 'rename') tail.rename = meaning.title
    if (meaning.kind === 'work' && !isAfterStepEnd) tail.work = true
  }

  const facts = await log.scan({
    after: start?.facts,
    onRow: (row, line) => {
      isInTail ||= startsTail(row, line)
      if (isInTail) readInTail(row, line)
      else readBefore(row, line)
    },
    onOtherLine: (line) => {
      if (isInTail || startsTail(UNKNOWN_ROW, line)) tail.work = true
    },
  })
  return { ...tail, facts, work: tail.work || isAfterStepEnd }
}

/** Whether letting `other` win would lose something of this tail. */
export function hasWork(tail: Tail, other: Tail): boolean {
  const winning = new Map([...other.permissionsBefore, ...other.permissions])
  return tail.work || [...tail.permissions].some(([type, setting]) => winning.get(type) !== setting)
}
