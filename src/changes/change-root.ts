// The one way in which anything is written to a root.
import { refuseSqliteRoot, type RootOptions } from '../dsh/layout.js'
import { readRoot, type Root } from '../dsh/root.js'
import { commandFor } from '../dsh/runtime/command-line.js'
import { refuseRunningDsh } from '../dsh/runtime/running.js'
import { msg } from '../messages/message.js'
import type { Job } from '../system/job.js'
import { applyLive, applyPlan } from './apply.js'
import { checkPlan } from './check-plan.js'
import { followLogs } from './follow-logs.js'
import { ageHistory } from './history-bound.js'
import { noteUnfinishedChange } from './history.js'
import { liveGroups, type RunningDsh } from './live.js'
import type { Plan } from './plan.js'
import { recover, type Recovered } from './recover.js'
import { withRemovalsEnded } from './removals.js'
import { withRootLock } from './root-lock.js'
import { freeEntry } from './saved-files.js'

export interface ChangeOptions extends RootOptions {
  /** Plan and check, but write nothing. */
  dryRun?: boolean
  /** Go ahead though DSH seems to be running on the root. */
  force?: boolean
}

/** For the plugin, which changes the root through the DSH that it runs in. */
export interface LiveOptions {
  dsh?: RunningDsh
}

export interface ChangeResult {
  root: string
  dryRun: boolean
  /** The change's number in the history; null if nothing was written. */
  change: number | null
}

export interface Planned {
  plan: Plan
  /** Undoing a repair brings its faults back, on purpose. */
  mayStopDsh?: boolean
}

/** `recovered` holds the interrupted changes that were dealt with first. What `makePlan` returns beside its plan is passed on. */
export async function changeRoot<Outcome extends object>(
  root: string,
  { dryRun = false, force = false, dsh }: ChangeOptions & LiveOptions,
  job: Job,
  makePlan: (state: Root, recovered: Recovered[]) => Promise<Planned & { outcome: Outcome }>,
): Promise<Outcome & ChangeResult> {
  const prepare = async (recovered: Recovered[]): Promise<{ state: Root; plan: Plan; outcome: Outcome }> => {
    const state = await readRoot(root, job)
    const { plan, mayStopDsh, outcome } = await makePlan(state, recovered)
    const followed = [...plan.groups, ...(await followLogs(state, plan.groups))]
    const whole = withRemovalsEnded(root, followed)
    const groups = (dsh ? liveGroups(whole) : whole).filter(({ steps }) => steps.length > 0)
    if (!mayStopDsh) await checkPlan(state, plan)
    return { state, plan: { ...plan, groups }, outcome }
  }
  refuseSqliteRoot(root)

  if (dryRun) {
    noteUnfinishedChange(root, job)
    const { plan, outcome } = await prepare([])
    await plan.confirm?.()
    return { root, dryRun, change: null, ...outcome }
  }

  const refuseRunning = (): Promise<void> | undefined => (force || dsh ? undefined : refuseRunningDsh(root))
  await refuseRunning()
  return withRootLock(root, async () => {
    const { state, plan, outcome } = await prepare(await recover(root, job, dsh))
    if (plan.groups.length === 0 && plan.undoes === undefined) {
      await plan.confirm?.()
      return { root, dryRun, change: null, ...outcome }
    }
    const confirm = async (): Promise<void> => {
      await plan.confirm?.()
      await refuseRunning()
    }
    const change = dsh ? await applyLive(state, plan, dsh, job) : await applyPlan(state, { ...plan, confirm }, job)
    if (plan.restoreWith) await freeSpace(root, change, plan.restoreWith, job)
    ageHistory(root, job)
    return { root, dryRun, change, ...outcome }
  })
}

/**
 * Only the run that checked the copy does this, never a recovery: whoever saw a run fail may well have deleted its copy.
 */
async function freeSpace(root: string, change: number, restoreWith: string[], job: Job): Promise<void> {
  try {
    await freeEntry(root, change, restoreWith)
  } catch (error) {
    job.survive(error, msg('remove.not-freed', { command: commandFor(root, 'undo', '--clear', String(change)) }))
  }
}
