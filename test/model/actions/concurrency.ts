// Jobs that stop at some file call, while the steps that follow go on around them.
import { Background } from '../background.js'
import type { Conditions, Outcome } from '../job.js'
import type { Context } from './action.js'
import {
  anyFault,
  anyMoment,
  backupTask,
  conclude,
  describeFault,
  pruneTask,
  recoveryTask,
  type Task,
} from './tasks.js'

const MAX_PAUSED_JOBS = 2

export interface PausedJob {
  name: string
  task: Task
  thread: Background
  /** Its lock bears the pid of a process that outlives it, so it must get to remove that lock. */
  hasLiveLock: boolean
}

async function afterSlice(context: Context, job: PausedJob, outcome: Outcome | undefined, conditions: Conditions) {
  const { world, paused, count } = context
  if (outcome) {
    const fault = outcome.struck ? describeFault(conditions.fault) : ''
    return `${fault} → ${await conclude(job.task, outcome, false)}`
  }
  job.task.afterSlice?.()
  paused.push(job)
  world.waitingSince ??= world.now
  count('pauses')
  return ` → paused after ${conditions.pause.nth} ${conditions.pause.of}`
}

export async function startJob(context: Context) {
  const { world, random, paused } = context
  if (paused.length === MAX_PAUSED_JOBS) return undefined
  const task = await random.pick([backupTask, backupTask, pruneTask, pruneTask, recoveryTask])(context)
  if (!task) return undefined
  const job = { name: `job ${world.step}`, task, thread: Background.take(), hasLiveLock: random.chance(0.3) }
  const conditions = world.conditions({ pause: anyMoment(random) })
  const outcome = await job.thread.start(task.call, conditions, job.hasLiveLock ? process.ppid : process.pid)
  const lock = job.hasLiveLock ? '' : ', whose lock looks stale'
  return `${job.name}${lock}: ${task.description}${await afterSlice(context, job, outcome, conditions)}`
}

async function resume(context: Context, job: PausedJob, changes: Partial<Conditions>) {
  const { world, paused } = context
  paused.splice(paused.indexOf(job), 1)
  const conditions = world.conditions(changes)
  const outcome = await job.thread.resume(conditions)
  return `${job.name} goes on${await afterSlice(context, job, outcome, conditions)}`
}

export function resumeJob(context: Context) {
  const { random, paused } = context
  const job = random.pick(paused)
  if (!job) return undefined
  if (random.chance(0.3)) return resume(context, job, { pause: { nth: random.between(1, 30), of: 'calls' } })
  return resume(context, job, { fault: job.hasLiveLock ? undefined : anyFault(random) })
}

export async function finishPausedJobs(context: Context) {
  const done: string[] = []
  for (const job of [...context.paused]) done.push(await resume(context, job, {}))
  return done
}
