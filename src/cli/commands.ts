import type { Command } from 'commander'
import type { Code } from '../messages/message.js'

/** A command needs a summary in the catalogue, as `help.command-NAME`. */
export type CommandName<Each = Code> = Each extends `help.command-${infer Name}` ? Name : never

type Load = () => Promise<{ define(command: Command): void }>

/** Each command's file, which is loaded only if the command is named. */
export const COMMANDS: Record<CommandName, Load> = {
  list: () => import('./commands/list.js'),
  search: () => import('./commands/search.js'),
  show: () => import('./commands/show.js'),
  share: () => import('./commands/share.js'),
  export: () => import('./commands/export.js'),
  inspect: () => import('./commands/inspect.js'),
  verify: () => import('./commands/verify.js'),
  restore: () => import('./commands/restore.js'),
  sync: () => import('./commands/sync.js'),
  move: () => import('./commands/move.js'),
  remove: () => import('./commands/remove.js'),
  usage: () => import('./commands/usage.js'),
  undo: () => import('./commands/undo.js'),
  backup: () => import('./commands/backup.js'),
  snapshots: () => import('./commands/snapshots.js'),
  prune: () => import('./commands/prune.js'),
  schedule: () => import('./commands/schedule.js'),
  doctor: () => import('./commands/doctor.js'),
  bench: () => import('./commands/bench.js'),
}
