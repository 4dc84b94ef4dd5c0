import type { Command } from 'commander'
import { move, type MoveOptions } from '../../jobs/restore/move.js'
import { addChangeOptions, addFolderOptions, withExamples } from '../options.js'
import { run } from '../run.js'
import { outcomeView, rootFlagOf } from '../views.js'
import { t } from '../language.js'

export function define(command: Command): void {
  command.argument('<old>', t('help.move-old')).argument('<new>', t('help.move-new'))
  addChangeOptions(addFolderOptions(command))
  withExamples(command, 'move ~/old-name ~/new-name', `move "D:\\work" ~/work --dry-run`)

  command.action((from: string, to: string, flags: Omit<MoveOptions, 'from' | 'to'>) =>
    run(
      command,
      ({ common }) => move({ ...flags, ...common, from, to }),
      (result) => outcomeView(result, rootFlagOf(command)),
    ),
  )
}
