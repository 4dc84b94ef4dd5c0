// Whether a nightly job is doing its work.
import { msg, sentences, type Text } from '../../messages/message.js'
import { formatTime, HOUR_MS } from '../../system/dates.js'
import type { Problem } from '../../system/job.js'
import { statOf } from '../../system/read.js'
import { readLastRun, type Run, type Schedule } from './records.js'

/** A day, and slack for a clock change and a long run. */
const OVERDUE_MS = 26 * HOUR_MS

export interface ScheduleState extends Schedule {
  lastRun: Run | null
  overdue: boolean
}

export function withLastRun(schedule: Schedule): ScheduleState {
  const lastRun = readLastRun(schedule.name) ?? null
  const since = lastRun?.finishedAt ?? schedule.installedAt
  return { ...schedule, lastRun, overdue: Date.now() - since > OVERDUE_MS }
}

export function problemOf({ repository }: Schedule, code: string, message: Text): Problem {
  return { code, path: repository, message }
}

/** What can be told without asking the scheduler. */
export function recordedProblems(schedule: ScheduleState): Problem[] {
  const { repository, command, lastRun, overdue, installedAt } = schedule
  const problems: Problem[] = []
  const gone = command.slice(0, 2).find((path) => !statOf(path))
  if (gone)
    problems.push(problemOf(schedule, 'schedule-broken', msg('schedule.program-gone', { repository, program: gone })))
  if (lastRun?.exitStatus) {
    const what = msg('schedule.failed', {
      repository,
      status: lastRun.exitStatus,
      reason: sentences(...lastRun.messages),
    })
    problems.push(problemOf(schedule, 'schedule-failed', what))
  }
  if (overdue) {
    const what = msg('schedule.overdue', { repository, time: formatTime(lastRun?.finishedAt ?? installedAt) })
    problems.push(problemOf(schedule, 'schedule-overdue', what))
  }
  return problems
}
