import { resolveRoot, type RootOptions } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import { resolveLocation } from '../../sources/repository/stores/open-store.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Problem, type Report, runJob } from '../../system/job.js'
import { foldCase } from '../../system/paths.js'
import { shellWord } from '../../system/words.js'
import { problemOf, recordedProblems, type ScheduleState, withLastRun } from './health.js'
import { activePlugins, pluginProblems } from './plugin-state.js'
import { forgetSchedule, readSchedules, type Run, type Schedule } from './records.js'
import { SCHEDULERS } from './schedulers.js'

/** With neither `root` nor `repository`, every job of this user. */
export interface ScheduleFilter extends RootOptions {
  repository?: string
}

export interface ScheduleStatusResult extends Report {
  schedules: ShownState[]
}

interface ShownState extends ScheduleState {
  lastRun: (Omit<Run, 'messages'> & { messages: string[] }) | null
}

function showState({ lastRun, ...state }: ScheduleState, job: Job): ShownState {
  return { ...state, lastRun: lastRun && { ...lastRun, messages: lastRun.messages.map((text) => job.say(text)) } }
}

function isOfRoot({ root }: ScheduleFilter, candidate: string): boolean {
  return root === undefined || foldCase(candidate) === foldCase(resolveRoot(root))
}

function matching({ root, repository }: ScheduleFilter): Schedule[] {
  return readSchedules().filter(
    (schedule) =>
      isOfRoot({ root }, schedule.root) &&
      (repository === undefined || foldCase(schedule.repository) === foldCase(resolveLocation(repository))),
  )
}

async function problemsOf(schedule: ScheduleState): Promise<Problem[]> {
  const { name, scheduler } = schedule
  const problems = recordedProblems(schedule)
  if (await SCHEDULERS[scheduler].isInstalled(name)) return problems
  return [
    problemOf(schedule, 'schedule-broken', msg('schedule.job-gone', { repository: schedule.repository, scheduler })),
    ...problems,
  ]
}

export function scheduleStatus(options: ScheduleFilter = {}): Promise<ScheduleStatusResult> {
  return runJob(options, async (job) => {
    const schedules = matching(options).map(withLastRun)
    const plugins = activePlugins().filter(({ root }) => isOfRoot(options, root))
    if (schedules.length === 0 && plugins.length === 0)
      job.problems.push({
        code: 'no-schedule',
        message: msg('schedule.none'),
      })
    for (const schedule of schedules) job.problems.push(...(await problemsOf(schedule)))
    job.problems.push(...plugins.flatMap(pluginProblems))
    for (const { root } of plugins) job.notes.push(msg('plugin.active', { root }))
    return { schedules: schedules.map((schedule) => showState(schedule, job)) }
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
      throw new PackError(
        'ambiguous',
        msg('schedule.several', { count: removed.length }),
        removed.map(({ repository, root }) => `${shellWord(repository)} --root ${shellWord(root)}`),
      )
    for (const { name, scheduler } of dryRun ? [] : removed) {
      await SCHEDULERS[scheduler].remove(name)
      forgetSchedule(name)
    }
    return { dryRun, removed }
  })
}
