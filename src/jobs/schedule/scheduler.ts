import { msg, type Text } from '../../messages/message.js'
import { hasCode, messageOf, PackError } from '../../system/errors.js'
import { type ProgramOptions, runProgram } from '../../system/run-program.js'

export const SCHEDULER_NAMES = ['systemd', 'cron', 'launchd', 'task-scheduler'] as const
export type SchedulerName = (typeof SCHEDULER_NAMES)[number]

export interface NightlyJob {
  /** Letters, digits and dashes. */
  name: string
  hour: number
  minute: number
  /** An absolute program and its arguments, none with a control character. */
  command: string[]
}

/** A file that a scheduler reads, or an entry in its table. */
export interface Definition {
  path: string
  text: string
}

export interface Scheduler {
  /** What the user should know about missed nights. */
  advice: Text
  define(job: NightlyJob): Definition[]
  /** Replaces any job of this name. */
  install(job: NightlyJob): Promise<void>
  isInstalled(name: string): Promise<boolean>
  remove(name: string): Promise<void>
}

export async function control(program: string, args: string[], options?: ProgramOptions): Promise<string> {
  try {
    return await runProgram(program, args, options)
  } catch (error) {
    const message = hasCode(error, 'ENOENT') ? msg('schedule.not-installed', { program }) : messageOf(error)
    throw new PackError('scheduler', message, msg('schedule.choose-another'))
  }
}

export function succeeds(program: string, args: string[]): Promise<boolean> {
  return runProgram(program, args).then(
    () => true,
    () => false,
  )
}

export function clockOf({ hour, minute }: Pick<NightlyJob, 'hour' | 'minute'>): string {
  return [hour, minute].map((part) => String(part).padStart(2, '0')).join(':')
}

export function escapeXml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}
