import { type Command } from 'commander'
import {
  installSchedule,
  type InstallScheduleOptions,
  type InstallScheduleResult,
} from '../../jobs/schedule/install.js'
import { removeSchedule, scheduleStatus, type ScheduleStatusResult } from '../../jobs/schedule/manage.js'
import type { Run } from '../../jobs/schedule/records.js'
import { SCHEDULER_NAMES } from '../../jobs/schedule/scheduler.js'
import { formatTime } from '../../system/dates.js'
import { formatDuration, shellWord } from '../../system/words.js'
import { t } from '../language.js'
import { addDryRun, addNew, addOrigin, addRetention, oneOf, withExamples } from '../options.js'
import { run } from '../run.js'
import type { View } from '../view.js'
import { sameFlagsOf } from '../views.js'

export function define(schedule: Command): void {
  withExamples(schedule, 'schedule install ~/dsh-backup', 'schedule status', 'schedule remove')
  addInstall(schedule.helpCommand('help [command]', t('help.help')))

  const status = withExamples(schedule.command('status').description(t('help.schedule-status')), 'schedule status')
  status.action(() => run(status, ({ common }) => scheduleStatus(common), statusView))

  const remove = schedule
    .command('remove')
    .description(t('help.schedule-remove'))
    .argument('[repo]', t('help.which-repo'))
  withExamples(addDryRun(remove), 'schedule remove').action(
    (repository: string | undefined, flags: { dryRun?: boolean }) =>
      run(
        remove,
        ({ common }) => removeSchedule({ ...flags, ...common, repository }),
        ({ removed: [job], dryRun }) => ({
          lines: [
            job
              ? t(dryRun ? 'cli.unscheduled-dry' : 'cli.unscheduled', { repository: job.repository })
              : t('cli.no-such-schedule'),
          ],
        }),
      ),
  )
}

function addInstall(schedule: Command): void {
  const command = schedule
    .command('install')
    .description(t('help.schedule-install'))
    .argument('<repo>', t('help.repo'))
    .option('--at <hh:mm>', t('help.at'))
    .option(
      '--scheduler <name>',
      t('help.scheduler', { choices: SCHEDULER_NAMES }),
      oneOf('--scheduler', SCHEDULER_NAMES),
    )
    .option('--sync', t('help.schedule-sync'))
    .option('--print', t('help.print'))
  withExamples(
    addNew(addOrigin(addRetention(command))),
    'schedule install ~/dsh-backup --keep-daily 7 --keep-monthly 12',
    'schedule install ~/dsh-backup --at 12:30 --print',
  )

  command.action(
    (repository: string, { print, ...flags }: Omit<InstallScheduleOptions, 'repository'> & { print?: boolean }) =>
      run(
        command,
        ({ common }) =>
          installSchedule({
            ...flags,
            ...common,
            repository,
            dryRun: print,
          }),
        (result) => installedView(result, sameFlagsOf(command)),
      ),
  )
}

function installedView(
  { dryRun, definitions, scheduler, at, root, repository }: InstallScheduleResult,
  sameFlags: string,
): View {
  if (dryRun)
    return {
      lines: definitions.flatMap(({ path, text }) => [
        ...(definitions.length > 1 ? [`# ${path}`] : []),
        ...text.trimEnd().split('\n'),
      ]),
    }
  return {
    lines: [t('cli.scheduled', { scheduler, root, repository, at })],
    next: t('cli.after-schedule', { repository: shellWord(repository), flags: sameFlags }),
  }
}

function lastRunLine({ exitStatus: status, finishedAt }: Run): string {
  const when = { time: formatTime(finishedAt), age: formatDuration(Date.now() - finishedAt) }
  return status === 0 ? t('cli.last-run-good', when) : t('cli.last-run-bad', { ...when, status })
}

function statusView({ schedules }: ScheduleStatusResult): View {
  const lines = schedules.flatMap(({ root, repository, at, scheduler, lastRun }) => [
    t('cli.schedule', { root, repository, at, scheduler }),
    `  ${lastRun ? lastRunLine(lastRun) : t('cli.never-run')}`,
  ])
  return { lines }
}
