import type { Command } from 'commander'
import type { MoveOptions } from '../../restore/move.js'
import { addChangeOptions, addFolderOptions, withExamples } from '../options.js'
import { run } from '../run.js'
import { outcomeView, rootFlagOf } from '../views.js'

export function addMove(program: Command): void {
  const command = program
    .command('move')
    .description('Re-home the sessions of a project folder that was moved')
    .argument('<old>', 'where the folder was')
    .argument('<new>', 'where it is now')
  addChangeOptions(addFolderOptions(command))
  withExamples(command, 'move ~/old-name ~/new-name', `move "D:\\work" ~/work --dry-run`)

  command.action((from: string, to: string, flags: Omit<MoveOptions, 'from' | 'to'>) =>
    run(
      command,
      async ({ common }) => (await import('../../restore/move.js')).move({ ...flags, ...common, from, to }),
      (result) => outcomeView(result, rootFlagOf(command)),
    ),
  )
}
