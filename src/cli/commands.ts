import type { Command } from 'commander'

type Load = () => Promise<{ define(command: Command): void }>

/** Each command's summary, and its file, which is loaded only if the command is named. */
export const COMMANDS: Record<string, [summary: string, load: Load]> = {
  list: ['List the sessions in the root', () => import('./commands/list.js')],
  export: ['Write chosen sessions to an archive', () => import('./commands/export.js')],
  inspect: ['Show what an archive or a snapshot holds', () => import('./commands/inspect.js')],
  verify: ['Check archives, repositories, logs or folders of logs', () => import('./commands/verify.js')],
  restore: ['Merge an archive or a snapshot into the root', () => import('./commands/restore.js')],
  move: ['Re-home the sessions of a project folder that was moved', () => import('./commands/move.js')],
  undo: ['Take back the last restore, move or repair', () => import('./commands/undo.js')],
  backup: ['Make an incremental, verified snapshot', () => import('./commands/backup.js')],
  snapshots: ["List a repository's snapshots", () => import('./commands/snapshots.js')],
  prune: ['Remove the snapshots that a policy does not keep', () => import('./commands/prune.js')],
  schedule: ["Run backups every night on the system's scheduler", () => import('./commands/schedule.js')],
  doctor: ['Find and repair what hides sessions or stops DSH', () => import('./commands/doctor.js')],
  bench: ['Time reading, scanning, decoding, export and restore', () => import('./commands/bench.js')],
}
