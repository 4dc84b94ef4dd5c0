import module from 'node:module'
import { delimiter, dirname, join, resolve } from 'node:path'
import { resolveRoot, type RootOptions } from '../../dsh/layout.js'
import { Checksum } from '../../system/checksum.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { foldCase } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { checkBackupRoot } from '../preconditions.js'
import { checkOriginName, ownOriginName, Repository } from '../repository.js'
import { type Retention, retentionFlags } from '../retention.js'
import { missingRclone, rcloneProgram } from '../stores/rclone.js'
import { isRemoteLocation, resolveLocation } from '../stores/open-store.js'
import { readSchedules, recordPath, saveSchedule, type Schedule } from './records.js'
import { clockOf, type Definition, type SchedulerName } from './scheduler.js'
import { defaultScheduler, SCHEDULERS } from './schedulers.js'

export interface InstallScheduleOptions extends RootOptions, Retention {
  repository: string
  origin?: string
  /** Local time; the default is 03:00. */
  at?: string
  /** The default is this system's own. */
  scheduler?: SchedulerName
  /** Only return the definitions. */
  dryRun?: boolean
}

export interface InstallScheduleResult extends Schedule, Report {
  dryRun: boolean
  definitions: Definition[]
}

function parseClock(typed: string): { hour: number; minute: number } {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(typed.normalize('NFKC').trim()) ?? []
  if (!minute) throw new PackError('usage', `--at ${typed} is not a time of day.`, 'Write it like 03:00 or 23:30.')
  return { hour: Number(hour), minute: Number(minute) }
}

/** A scheduler has a bare PATH and none of the shell's variables. */
function rcloneFlags(repository: string, job: Job): string[] {
  const { PATH = '', RCLONE_CONFIG } = process.env
  const name = rcloneProgram()
  const program = PATH.split(delimiter)
    .flatMap((folder) => [resolve(folder, name), resolve(folder, `${name}.exe`)])
    .find((path) => statOf(path)?.isFile())
  if (!program) throw missingRclone(repository)
  if (Object.keys(process.env).some((key) => key.startsWith('RCLONE_CONFIG_')))
    job.notes.push(
      "The job does not get this shell's RCLONE_CONFIG_… variables, since they may be secret. Its remote must be in rclone's config file.",
    )
  return ['--rclone', program, ...(RCLONE_CONFIG ? ['--rclone-config', resolve(RCLONE_CONFIG)] : [])]
}

function launcherPath(): string {
  const launcher = join(
    dirname(module.createRequire(import.meta.url).resolve('dsh-pack/package.json')),
    'bin',
    'dsh-pack.cjs',
  )
  if (!/[\\/]_npx[\\/]/.test(launcher)) return launcher
  throw new PackError(
    'scheduler',
    "This dsh-pack runs from npx's cache, which npm may clear at any time.",
    'Install it with `npm install -g`, and run this again.',
  )
}

/** Has the system's scheduler run `backup` every night. A job for the same root and repository is replaced. */
export function installSchedule(options: InstallScheduleOptions): Promise<InstallScheduleResult> {
  return runJob(options, async (job) => {
    const { dryRun = false } = options
    const [root, repository] = [resolveRoot(options.root), resolveLocation(options.repository)]
    const time = parseClock(options.at ?? '03:00')
    const name = `dsh-pack-${new Checksum().update(Buffer.from(foldCase(`${root}\n${repository}`))).hex.slice(0, 8)}`
    const command = [
      ...[process.execPath, launcherPath(), 'backup', repository, '--root', root],
      ...['--origin', checkOriginName(options.origin ?? ownOriginName(root)), ...retentionFlags(options)],
      ...(isRemoteLocation(repository) ? rcloneFlags(repository, job) : []),
      ...['--status-file', recordPath(name, 'run')],
    ]
    const odd = command.find((word) => /\p{Cc}/u.test(word))
    if (odd)
      throw new PackError(
        'usage',
        `${odd} holds a control character, which a scheduler cannot take.`,
        'Use another path.',
      )
    checkBackupRoot(root, repository)
    if (!dryRun) await Repository.open(repository, job, { ifAbsent: 'pretend' })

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
      if (earlier && earlier.scheduler !== schedule.scheduler) await SCHEDULERS[earlier.scheduler].remove(name)
      job.notes.push(scheduler.advice)
    }
    return { ...schedule, dryRun, definitions: scheduler.define(nightly) }
  })
}
