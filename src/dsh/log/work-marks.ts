// Compares logs of different generations. A migration changes every byte, but keeps the times of events.
import type { LogFacts } from './facts.js'
import { isInterruptedEnd, isPermissionEvent, meaningOf } from './housekeeping.js'
import type { Line } from './lines.js'
import type { AnyLog } from './log.js'
import { parseEvent, type Row } from './rows.js'

export interface WorkMarks {
  facts: LogFacts
  /** When each turn started and, unless it was interrupted, ended. */
  turns: string[]
  /** The times of the work that is in no turn, such as a goal, feedback or a changed permission. */
  changes: number[]
  /** The times of all events that are in no turn. */
  times: Set<number>
  /** The titles that the user gave, in order. */
  renames: string[]
}

/** Stands for the time of a line that tells none. No log has an event at it. */
const NO_TIME = -Infinity

export async function readWorkMarks(log: AnyLog): Promise<WorkMarks> {
  const marks: Omit<WorkMarks, 'facts'> = { turns: [], changes: [], times: new Set(), renames: [] }
  const permissions = new Map<string, unknown>()
  let isInTurn = false

  const readTurnEdge = ({ type }: Row, line: Line): void => {
    const event = parseEvent(line)
    if (event && !isInterruptedEnd(event)) marks.turns.push(`${type} ${event.time}`)
    isInTurn = type === 'turn/start'
  }

  const readOther = ({ type }: Row, line: Line): void => {
    const event = parseEvent(line)
    const meaning = meaningOf(event, log.version)
    let isChange = meaning.kind === 'work'
    if (meaning.kind === 'rename') marks.renames.push(meaning.title)
    if (meaning.kind === 'permission') {
      // Opening a session adds the settings that it lacks.
      isChange = permissions.has(type) && permissions.get(type) !== meaning.setting
      permissions.set(type, meaning.setting)
    }
    if (isInTurn) return
    if (event?.time !== undefined) marks.times.add(event.time)
    if (isChange) marks.changes.push(event?.time ?? NO_TIME)
  }

  const facts = await log.scan({
    onRow: (row, line) => {
      const { type } = row
      if (type === 'turn/start' || type === 'turn/end') readTurnEdge(row, line)
      else if (!isInTurn || type === 'session/title' || isPermissionEvent(type)) readOther(row, line)
    },
  })
  return { ...marks, facts }
}

/** Whether the last turn is still running, or was interrupted. */
export function endsInTurn(turns: WorkMarks['turns']): boolean {
  return turns.at(-1)?.startsWith('turn/start') ?? false
}

export function holdsTurnsOf(holder: Pick<WorkMarks, 'turns'>, other: WorkMarks): boolean {
  return other.turns.every((mark, at) => holder.turns[at] === mark)
}

/** Titles apart. */
export function holdsWorkOf(holder: Pick<WorkMarks, 'turns' | 'times'>, other: WorkMarks): boolean {
  return holdsTurnsOf(holder, other) && other.changes.every((time) => holder.times.has(time))
}
