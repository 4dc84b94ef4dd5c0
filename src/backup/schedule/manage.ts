import { resolveRoot, type RootOptions } from '../../dsh/layout.js'
import { formatTime, HOUR_MS } from '../../system/dates.js'
import { PackError } from '../../system/errors.js'
import { type Problem, type Report, runJob } from '../../system/job.js'
import { foldCase } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { shellWord } from '../../system/words.js'
import { resolveLocation } from '../stores/open-store.js'
import { forgetSchedule, readLastRun, readSchedules, type Run, type Schedule } from './records.js'
import { SCHEDULERS } from './schedulers.js'

/** A day, and slack for a clock change and a long run. */
const OVERDUE_MS = 26 * HOUR_MS

/** With neither `root` nor `repository`, every job of this user. */
export interface ScheduleFilter extends RootOptions {
  repository?: string
}

export interface ScheduleStatusResult extends Report {
  schedules: (Schedule & { lastRun: Run | null; overdue: boolean })[]
}

function matching({ root, repository }: ScheduleFilter): Schedule[] {
  return readSchedules().filter(
    (schedule) =>
      (root === undefined || foldCase(schedule.root) === foldCase(resolveRoot(root))) &&
      (repository === undefined || foldCase(schedule.repository) === foldCase(resolveLocation(repository))),
  )
}

async function problemsOf(schedule: ScheduleStatusResult['schedules'][number]): Promise<Problem[]> {
  const { name, scheduler, repository, command, lastRun, overdue, installedAt } = schedule
  const problems: Problem[] = []
  const add = (code: string, what: string): number =>
    problems.push({ code, path: repository, message: `The nightly backup to ${repository} ${what}` })
  const gone = command.slice(0, 2).find((path) => !statOf(path))
  if (gone) add('schedule-broken', `runs ${gone}, which is gone. Run \`dsh-pack schedule install\` again.`)
  if (!(await SCHEDULERS[scheduler].isInstalled(name)))
    add('schedule-broken', `is no longer in ${scheduler}. Run \`dsh-pack schedule install\` again.`)
  if (lastRun?.exitStatus)
    add('schedule-failed', `ended with status ${lastRun.exitStatus}: ${lastRun.messages.join(' ')}`)
  if (overdue) add('schedule-overdue', `has not run since ${formatTime(lastRun?.finishedAt ?? installedAt)}.`)
  return problems
}

export function scheduleStatus(options: ScheduleFilter = {}): Promise<ScheduleStatusResult> {
  return runJob(options, async (job) => {
    const schedules = matching(options).map((schedule) => {
      const lastRun = readLastRun(schedule.name) ?? null
      return { ...schedule, lastRun, overdue: Date.now() - (lastRun?.finishedAt ?? schedule.installedAt) > OVERDUE_MS }
    })
    if (schedules.length === 0)
      job.problems.push({
        code: 'no-schedule',
        message: 'No nightly backup is installed. `dsh-pack schedule install REPO` installs one.',
      })
    for (const schedule of schedules) job.problems.push(...(await problemsOf(schedule)))
    return { schedules }
  })
}

export interface RemoveScheduleResult extends Report {
  dryRun: boolean
  removed: Schedule[]
}

/** The repository is left as it is. */
export function removeSchedule(options: ScheduleFilter & { dryRun?: boolean } = {}): Promise<RemoveScheduleResult> {
  return runJob(options, async () => {
    const { dryRun = false } = options
    const removed = matching(options)
    if (removed.length > 1)
      throw new PackError('ambiguous', `${removed.length} nightly backups are installed.`, [
        'Name one:',
        ...removed.map(({ repository, root }) => `${shellWord(repository)} --root ${shellWord(root)}`),
      ])
    for (const { name, scheduler } of dryRun ? [] : removed) {
      await SCHEDULERS[scheduler].remove(name)
      forgetSchedule(name)
    }
    return { dryRun, removed }
  })
}
