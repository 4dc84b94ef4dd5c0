import type { Command } from 'commander'
import { move, type MoveOptions } from '../../jobs/restore/move.js'
import { msg } from '../../messages/message.js'
import { PackError } from '../../system/errors.js'
import { t } from '../language.js'
import {
  addChangeOptions,
  addFolderOptions,
  addSelection,
  type SelectionFlags,
  selectionOf,
  withExamples,
} from '../options.js'
import { run } from '../run.js'
import { outcomeView, rootFlagOf } from '../views.js'

type Flags = SelectionFlags & Partial<MoveOptions>

/** With `--to` the words are ids, and without it OLD and NEW. */
function whatToMove(words: string[], flags: Flags): Pick<MoveOptions, 'from' | 'selection' | 'to'> {
  if (flags.to !== undefined) return { selection: selectionOf(words, flags), to: flags.to }
  const [from, to, ...others] = words
  if (to === undefined || others.length > 0) throw new PackError('usage', msg('restore.move-what'))
  return { from, selection: selectionOf([], flags), to }
}

export function define(command: Command): void {
  addSelection(command).usage(t('help.move-usage')).option('--to <dir>', t('help.move-to'))
  addChangeOptions(addFolderOptions(command))
  withExamples(
    command,
    'move ~/old-name ~/new-name',
    `move "D:\\work" ~/work --dry-run`,
    'move 3f2a9c1e --to ~/other-project',
  )

  command.action((words: string[], flags: Flags) =>
    run(
      command,
      ({ common }) => move({ ...flags, ...common, ...whatToMove(words, flags) }),
      (result) => outcomeView(result, rootFlagOf(command)),
    ),
  )
}
