// The library's jobs as the plugin runs them. Each returns only figures, and loads its code when it is called.
import type { RunningDsh } from '../changes/live.js'
import type { Retention } from '../jobs/backup/prune/retention.js'
import { sum } from '../system/collections.js'
import type { Job } from '../system/job.js'

interface Base {
  root: string
  dsh: RunningDsh
}

export interface Synced {
  /** Whether a snapshot was made. */
  isBackedUp: boolean
  arrived: { sessions: number; removed: number; others: number }
  heldBack: number
  unplaced: number
}

/** Only a `repository` that the user has just named may be made. */
async function sync(task: Base & { repository?: string; retention: Retention }, job: Job): Promise<Synced> {
  const { syncRoot } = await import('../jobs/sync/sync.js')
  const { retention, ...options } = task
  const result = await syncRoot({ ...retention, ...options, unattended: task.repository === undefined }, job)
  const { sessions, removed, marks, names, heldBack, unplaced, backup } = result
  return {
    isBackedUp: backup !== null,
    arrived: { sessions: sessions.length, removed: removed.length, others: marks.length + names.length },
    heldBack: heldBack.length + job.problems.filter(({ code }) => code === 'session-open').length,
    unplaced: sum(unplaced, (folder) => folder.sessions),
  }
}

async function exportSession(
  { root, session, output }: Base & { session: string; output: string },
  job: Job,
): Promise<{ path: string; size: number }> {
  const { exportSessions } = await import('../jobs/export/export.js')
  const result = await exportSessions({ root, selection: { ids: [session] }, output, signal: job.signal })
  job.problems.push(...result.problems)
  return { path: result.output ?? output, size: result.size }
}

/** Where both copies of a session have work, both are kept, as in a sync. */
async function restore(
  task: Base & { source: string; to?: string },
  job: Job,
): Promise<{ changed: number; kept: number; open: number }> {
  const { restoreRoot } = await import('../jobs/restore/restore.js')
  const { sessions } = await restoreRoot({ ...task, onConflict: 'both' }, job)
  const open = new Set(job.problems.filter(({ code }) => code === 'session-open').map(({ session }) => session))
  const actions = sessions.filter(({ id }) => !open.has(id)).map(({ action }) => action)
  return {
    changed: actions.filter((action) => !['keep', 'skip', 'conflict'].includes(action)).length,
    kept: actions.filter((action) => action === 'keep').length,
    open: open.size,
  }
}

async function doctor({ root }: Base, job: Job): Promise<{ sessions: number; findings: [string, number][] }> {
  const { doctor: examine } = await import('../jobs/doctor/doctor.js')
  const { sessions, findings } = await examine({ root, deep: true, signal: job.signal })
  return {
    sessions,
    findings: [...Map.groupBy(findings, ({ code }) => code)].map(([code, { length }]) => [code, length]),
  }
}

export const TASKS = { sync, exportSession, restore, doctor }
