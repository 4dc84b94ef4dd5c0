// Options that several commands share.
import type { Command } from 'commander'
import { msg } from '../messages/message.js'
import type { DecryptionOptions } from '../sources/archive/age.js'
import type { Selection } from '../sources/select.js'
import { PackError } from '../system/errors.js'
import { t } from './language.js'
import type { Context } from './run.js'

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

/** Parses an option that takes one of a few words. */
export function oneOf(option: string, choices: readonly string[]): (typed: string) => string {
  return (typed) => {
    if (choices.includes(typed)) return typed
    throw new PackError('usage', msg('cli.not-a-choice', { option, typed, choices }))
  }
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText(
    'after',
    `\n${t('help.examples')}\n${examples.map((example) => `  dsh-pack ${example}`).join('\n')}`,
  )
}

export interface SelectionFlags {
  workspace?: string[]
  title?: string
  since?: string
  before?: string
  archived?: boolean
  all?: boolean
}

export function addSelection(command: Command): Command {
  return command
    .argument('[ids...]', t('help.ids'))
    .option('--workspace <path|title>', t('help.workspace'), repeatable)
    .option('--title <text>', t('help.title'))
    .option('--since <age|date>', t('help.since'))
    .option('--before <age|date>', t('help.before'))
    .option('--archived', t('help.archived'))
    .option('--all', t('help.all'))
}

export function selectionOf(ids: string[], flags: SelectionFlags): Selection {
  const { workspace, title, since, before, archived, all } = flags
  return { ids, workspaces: workspace, title, since, before, archived, all }
}

export function addDryRun(command: Command): Command {
  return command.option('--dry-run', t('help.dry-run'))
}

export function addChangeOptions(command: Command): Command {
  return addDryRun(command).option('--force', t('help.force'))
}

export function addFolderOptions(command: Command): Command {
  return command.option('--mkdir', t('help.mkdir')).option('--keep-paths', t('help.keep-paths'))
}

export function addOrigin(command: Command): Command {
  return command.option('--origin <name>', t('help.origin'))
}

export function addNew(command: Command): Command {
  return command.option('--new', t('help.new'))
}

export function addSnapshotChoice(command: Command, help = t('help.snapshot')): Command {
  return addOrigin(command.option('--snapshot <id|date>', help))
}

export function addRetention(command: Command): Command {
  return command
    .option('--keep-last <n>', t('help.keep-last'), Number)
    .option('--keep-daily <n>', t('help.keep-daily'), Number)
    .option('--keep-weekly <n>', t('help.keep-weekly'), Number)
    .option('--keep-monthly <n>', t('help.keep-monthly'), Number)
    .option('--drop-deleted', t('help.drop-deleted'))
}

export function addSetupChoices(command: Command): Command {
  return command
    .option('--include <path>', t('setup.help-include'), repeatable)
    .option('--exclude <path>', t('setup.help-exclude'), repeatable)
}

/** What `schedule install` gives the job, which has none of the user's environment. */
export interface ScheduledFlags {
  statusFile?: string
  rclone?: string
  rcloneConfig?: string
}

export function addScheduledRun(command: Command): Command {
  return command
    .option('--status-file <file>', t('help.status-file'))
    .option('--rclone <program>', t('help.rclone'))
    .option('--rclone-config <file>', t('help.rclone-config'))
}

export function useRclone({ rclone, rcloneConfig }: ScheduledFlags): void {
  if (rclone) process.env.DSH_PACK_RCLONE = rclone
  if (rcloneConfig) process.env.RCLONE_CONFIG = rcloneConfig
}

export function addIdentity(command: Command): Command {
  return command.option('--identity <file>', t('help.identity'), repeatable)
}

export function decryptionOf({ identity }: { identity?: string[] }, context: Context): DecryptionOptions {
  return {
    identities: identity,
    passphrase: async () => process.env.DSH_PACK_PASSPHRASE || (await context.prompts?.())?.askPassphrase(),
  }
}
