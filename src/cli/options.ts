// Options that several commands share.
import type { Command } from 'commander'
import type { DecryptionOptions } from '../sources/archive/age.js'
import type { Selection } from '../sources/select.js'
import type { Context } from './run.js'

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  dsh-pack ${example}`).join('\n')}`)
}

export interface SelectionFlags {
  workspace?: string[]
  title?: string
  since?: string
  all?: boolean
}

export function addSelection(command: Command): Command {
  return command
    .argument('[ids...]', 'session ids or unique prefixes')
    .option('--workspace <path|title>', 'sessions of this workspace (repeatable)', repeatable)
    .option('--title <text>', 'sessions whose title contains this')
    .option('--since <age|date>', 'sessions used since then: 7d, 12h, 2027-01-31')
    .option('--all', 'every session')
}

export function selectionOf(ids: string[], { workspace, title, since, all }: SelectionFlags): Selection {
  return { ids, workspaces: workspace, title, since, all }
}

export function addDryRun(command: Command): Command {
  return command.option('--dry-run', 'say what would happen, and change nothing')
}

export function addChangeOptions(command: Command): Command {
  return addDryRun(command).option('--force', 'go ahead though DSH seems to be running on the root')
}

export function addFolderOptions(command: Command): Command {
  return command
    .option('--mkdir', 'make mapped folders that do not exist')
    .option('--keep-paths', 'accept folders that do not exist here yet')
}

export function addOrigin(command: Command): Command {
  return command.option('--origin <name>', "a machine's folder in the repository")
}

export function addNew(command: Command): Command {
  return command.option('--new', 'start again from nothing where the earlier backups have gone')
}

export function addSnapshotChoice(command: Command): Command {
  return addOrigin(command.option('--snapshot <id|date>', 'a snapshot of the repository (default: the newest)'))
}

export function addRetention(command: Command): Command {
  return command
    .option('--keep-last <n>', 'keep the last n snapshots', Number)
    .option('--keep-daily <n>', 'keep one for each of the last n days', Number)
    .option('--keep-weekly <n>', 'keep one for each of the last n weeks', Number)
    .option('--keep-monthly <n>', 'keep one for each of the last n months', Number)
    .option('--drop-deleted', 'let go of deleted or replaced turns, and lost titles, that only old snapshots hold')
}

export function addIdentity(command: Command): Command {
  return command.option('--identity <file>', 'age key file for an encrypted archive (repeatable)', repeatable)
}

export function decryptionOf({ identity }: { identity?: string[] }, context: Context): DecryptionOptions {
  return {
    identities: identity,
    passphrase: async () => process.env.DSH_PACK_PASSPHRASE || (await context.prompts?.())?.askPassphrase(),
  }
}
