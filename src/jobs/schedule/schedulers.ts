import { cron } from './cron.js'
import { launchd } from './launchd.js'
import type { Scheduler, SchedulerName } from './scheduler.js'
import { hasUserSystemd, systemd } from './systemd.js'
import { taskScheduler } from './task-scheduler.js'

export const SCHEDULERS: Record<SchedulerName, Scheduler> = { systemd, cron, launchd, 'task-scheduler': taskScheduler }

export async function defaultScheduler(): Promise<SchedulerName> {
  if (process.platform === 'win32') return 'task-scheduler'
  if (process.platform === 'darwin') return 'launchd'
  return (await hasUserSystemd()) ? 'systemd' : 'cron'
}
