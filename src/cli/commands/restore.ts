import { type Command, Option } from 'commander'
import { parseMapping } from '../../jobs/restore/path-map.js'
import { restore, type RestoreOptions } from '../../jobs/restore/restore.js'
import {
  addChangeOptions,
  addFolderOptions,
  addIdentity,
  addSelection,
  addSnapshotChoice,
  decryptionOf,
  repeatable,
  type SelectionFlags,
  selectionOf,
  withExamples,
} from '../options.js'
import { run } from '../run.js'
import { outcomeView, rootFlagOf } from '../views.js'

type Flags = SelectionFlags & Omit<RestoreOptions, 'source' | 'map'> & { map?: string[]; identity?: string[] }

export function define(command: Command): void {
  command.argument('<source>', 'an archive, - for standard input, or a repository')
  addSelection(command)
    .option('--map <old=new>', 'where a folder of the other machine is here (repeatable)', repeatable)
    .option('--to <dir>', 'the folder here, for the sessions of one workspace')
    .addOption(
      new Option('--on-conflict <side>', 'when both copies have new turns (default: keep)').choices([
        'keep',
        'replace',
      ]),
    )
  addChangeOptions(addIdentity(addSnapshotChoice(addFolderOptions(command))))
  withExamples(
    command,
    'restore project.dshpack --to ~/project',
    `restore all.dshpack --map "D:\\work=~/work" --dry-run`,
    'restore ~/dsh-backup 3f2a9c1e',
  )

  command.action((source: string, ids: string[], flags: Flags) =>
    run(
      command,
      (context) => {
        const { common, prompts } = context
        return restore({
          ...flags,
          ...common,
          ...decryptionOf(flags, context),
          source: context.input(source),
          selection: selectionOf(ids, flags),
          map: flags.map?.map(parseMapping),
          chooseFolder: prompts && (async (from, likely) => (await prompts()).askFolder(from, likely)),
        })
      },
      (result) => outcomeView(result, rootFlagOf(command)),
    ),
  )
}
