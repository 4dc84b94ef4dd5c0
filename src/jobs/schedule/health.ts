// Whether a nightly job is doing its work.
import { formatTime, HOUR_MS } from '../../system/dates.js'
import type { Problem } from '../../system/job.js'
import { statOf } from '../../system/read.js'
import { readLastRun, type Run, type Schedule } from './records.js'

/** A day, and slack for a clock change and a long run. */
const OVERDUE_MS = 26 * HOUR_MS

export const INSTALL_AGAIN = 'Run `dsh-pack schedule install` again.'

export interface ScheduleState extends Schedule {
  lastRun: Run | null
  overdue: boolean
}

export function withLastRun(schedule: Schedule): ScheduleState {
  const lastRun = readLastRun(schedule.name) ?? null
  const since = lastRun?.finishedAt ?? schedule.installedAt
  return { ...schedule, lastRun, overdue: Date.now() - since > OVERDUE_MS }
}

export function problemOf({ repository }: Schedule, code: string, what: string): Problem {
  return { code, path: repository, message: `The nightly backup to ${repository} ${what}` }
}

/** What can be told without asking the scheduler. */
export function recordedProblems(schedule: ScheduleState): Problem[] {
  const { command, lastRun, overdue, installedAt } = schedule
  const problems: Problem[] = []
  const gone = command.slice(0, 2).find((path) => !statOf(path))
  if (gone) problems.push(problemOf(schedule, 'schedule-broken', `runs ${gone}, which is gone. ${INSTALL_AGAIN}`))
  if (lastRun?.exitStatus) {
    const what = `ended with status ${lastRun.exitStatus}: ${lastRun.messages.join(' ')}`
    problems.push(problemOf(schedule, 'schedule-failed', what))
  }
  if (overdue) {
    const what = `has not run since ${formatTime(lastRun?.finishedAt ?? installedAt)}.`
    problems.push(problemOf(schedule, 'schedule-overdue', what))
  }
  return problems
}
