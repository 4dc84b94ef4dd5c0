import { type Command, Option } from 'commander'
import {
  installSchedule,
  type InstallScheduleOptions,
  type InstallScheduleResult,
} from '../../jobs/schedule/install.js'
import { removeSchedule, scheduleStatus, type ScheduleStatusResult } from '../../jobs/schedule/manage.js'
import { SCHEDULER_NAMES } from '../../jobs/schedule/scheduler.js'
import { formatTime } from '../../system/dates.js'
import { formatDuration, shellWord } from '../../system/words.js'
import { addDryRun, addNew, addOrigin, addRetention, withExamples } from '../options.js'
import { run, type View } from '../run.js'
import { sameFlagsOf } from '../views.js'

export function define(schedule: Command): void {
  withExamples(schedule, 'schedule install ~/dsh-backup', 'schedule status', 'schedule remove')
  addInstall(schedule)

  const status = withExamples(schedule.command('status').description("Show each job's last run"), 'schedule status')
  status.action(() => run(status, ({ common }) => scheduleStatus(common), statusView))

  const remove = schedule
    .command('remove')
    .description('Remove a job, and leave its repository')
    .argument('[repo]', 'which, if there are several')
  withExamples(addDryRun(remove), 'schedule remove').action(
    (repository: string | undefined, flags: { dryRun?: boolean }) =>
      run(
        remove,
        ({ common }) => removeSchedule({ ...flags, ...common, repository }),
        ({ removed: [job], dryRun }) => ({
          lines: [
            job
              ? `${dryRun ? 'Would remove' : 'Removed'} the nightly backup to ${job.repository}.`
              : 'No such nightly backup is installed.',
          ],
        }),
      ),
  )
}

function addInstall(schedule: Command): void {
  const command = schedule
    .command('install')
    .description('Install a nightly backup')
    .argument('<repo>', 'a folder or rclone:REMOTE:PATH')
    .option('--at <hh:mm>', 'local time', '03:00')
    .addOption(new Option('--scheduler <name>', "default: this system's own").choices(SCHEDULER_NAMES))
    .option('--print', 'show the job, and install nothing')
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
    lines: [`${scheduler} will back up ${root} to ${repository} every day at ${at}.`],
    next: `\`dsh-pack backup ${shellWord(repository)}${sameFlags}\` makes a snapshot now; \`dsh-pack schedule status\` shows how each night went.`,
  }
}

function statusView({ schedules }: ScheduleStatusResult): View {
  const lines = schedules.flatMap(({ root, repository, at, scheduler, lastRun }) => [
    `${root} -> ${repository}, every day at ${at} (${scheduler})`,
    lastRun
      ? `  Last run: ${lastRun.exitStatus === 0 ? 'succeeded' : `status ${lastRun.exitStatus}`}, ${formatTime(lastRun.finishedAt)} (${formatDuration(Date.now() - lastRun.finishedAt)} ago)`
      : '  It has not run yet.',
  ])
  return { lines }
}
