// Options of the commands that read conversations.
import type { Command } from 'commander'
import type { ReadOptions } from '../sources/open-to-read.js'
import { t } from './language.js'
import { addIdentity, addSnapshotChoice, decryptionOf } from './options.js'
import type { Context } from './run.js'

export interface ReadFlags {
  from?: string
  snapshot?: string
  origin?: string
  identity?: string[]
}

export function addReadOptions(command: Command): Command {
  command.option('--from <source>', t('help.read-from'))
  return addIdentity(addSnapshotChoice(command, t('help.read-snapshot')))
}

export function readOptionsOf(flags: ReadFlags, context: Context): ReadOptions {
  const { from, snapshot, origin } = flags
  const input = from === undefined ? undefined : context.input(from)
  return { ...context.common, ...decryptionOf(flags, context), from: input, snapshot, origin }
}
