import { resolveRoot, type RootOptions } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import { isRemoteLocation, resolveLocation } from '../../sources/repository/stores/open-store.js'
import { textChecksum } from '../../system/checksum.js'
import { PackError } from '../../system/errors.js'
import { type Report, runJob } from '../../system/job.js'
import { foldCase } from '../../system/paths.js'
import { type DestinationOptions, openForBackup, remember } from '../backup/destination.js'
import { checkBackupRoot } from '../backup/preconditions.js'
import { type Retention, retentionFlags } from '../backup/prune/retention.js'
import { lastingNodePath, launcherPath, rcloneFlags } from './programs.js'
import { readSchedules, recordPath, saveSchedule, type Schedule } from './records.js'
import { clockOf, type Definition, type SchedulerName } from './scheduler.js'
import { defaultScheduler, SCHEDULERS } from './schedulers.js'

export interface InstallScheduleOptions extends RootOptions, Omit<DestinationOptions, 'unattended'>, Retention {
  /** Local time; the default is 03:00. */
  at?: string
  /** The default is this system's own. */
  scheduler?: SchedulerName
  /** Run `sync` in place of `backup`. */
  sync?: boolean
  /** Only return the definitions. */
  dryRun?: boolean
}

export interface InstallScheduleResult extends Schedule, Report {
  dryRun: boolean
  definitions: Definition[]
}

function parseClock(typed: string): { hour: number; minute: number } {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(typed.normalize('NFKC').trim()) ?? []
  if (!minute) throw new PackError('usage', msg('schedule.bad-clock', { typed }))
  return { hour: Number(hour), minute: Number(minute) }
}

function refuseControlCharacters(words: string[]): void {
  const odd = words.find((word) => /\p{Cc}/u.test(word))
  if (odd === undefined) return
  throw new PackError('usage', msg('schedule.control-character', { path: odd }))
}

/** Has the system's scheduler run `backup`, or `sync`, every night. A job for the same root and repository is replaced. */
export function installSchedule(options: InstallScheduleOptions): Promise<InstallScheduleResult> {
  return runJob(options, async (job) => {
    const { dryRun = false } = options
    const [root, repository] = [resolveRoot(options.root), resolveLocation(options.repository)]
    const time = parseClock(options.at ?? '03:00')
    const name = `dsh-pack-${textChecksum(foldCase(`${root}\n${repository}`)).slice(0, 8)}`
    const start = [lastingNodePath(), launcherPath(), options.sync ? 'sync' : 'backup', repository, '--root', root]
    const flags = [
      ...retentionFlags(options),
      ...(isRemoteLocation(repository) ? rcloneFlags(repository, job) : []),
      ...['--status-file', recordPath(name, 'run')],
    ]
    refuseControlCharacters([...start, ...flags])
    checkBackupRoot(root, repository)
    // The job itself never makes a repository, so that is done now.
    const { origin, created, expectsSnapshots } = await openForBackup(root, options, job)
    if (created && dryRun) job.notes.push(msg('schedule.backup-first'))
    const command = [...start, '--origin', origin.name, ...flags]

    const schedule: Schedule = {
      name,
      scheduler: options.scheduler ?? (await defaultScheduler()),
      root,
      repository,
      at: clockOf(time),
      command,
      installedAt: Date.now(),
    }
    const scheduler = SCHEDULERS[schedule.scheduler]
    const nightly = { name, ...time, command }
    if (!dryRun) {
      const earlier = readSchedules().find((each) => each.name === name)
      await scheduler.install(nightly)
      await saveSchedule(schedule)
      if (!expectsSnapshots) await remember(root, origin, job, { isEmpty: true })
      if (earlier && earlier.scheduler !== schedule.scheduler) await SCHEDULERS[earlier.scheduler].remove(name)
      job.notes.push(scheduler.advice)
    }
    return { ...schedule, dryRun, definitions: scheduler.define(nightly) }
  })
}
