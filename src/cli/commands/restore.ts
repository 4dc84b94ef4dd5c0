import { type Command } from 'commander'
import { CONFLICT_CHOICES } from '../../jobs/restore/conflict.js'
import { parseMapping } from '../../jobs/restore/path-map.js'
import { restore, type RestoreOptions } from '../../jobs/restore/restore.js'
import { t } from '../language.js'
import {
  addChangeOptions,
  addFolderOptions,
  addIdentity,
  addSelection,
  addSnapshotChoice,
  decryptionOf,
  oneOf,
  repeatable,
  type SelectionFlags,
  selectionOf,
  withExamples,
} from '../options.js'
import { run } from '../run.js'
import { restoredSetupLines } from '../setup-views.js'
import { outcomeView, rootFlagOf } from '../views.js'

type Flags = SelectionFlags & Omit<RestoreOptions, 'source' | 'map'> & { map?: string[]; identity?: string[] }

export function define(command: Command): void {
  command.argument('<source>', t('help.source'))
  addSelection(command)
    .option('--map <old=new>', t('help.map'), repeatable)
    .option('--to <dir>', t('help.to'))
    .option('--setup', t('setup.help-restore'))
    .option('--on-conflict <keep|replace|both>', t('help.on-conflict'), oneOf('--on-conflict', CONFLICT_CHOICES))
  addChangeOptions(addIdentity(addSnapshotChoice(addFolderOptions(command))))
  withExamples(
    command,
    'restore project.dshpack --to ~/project',
    `restore all.dshpack --map "D:\\work=~/work" --dry-run`,
    'restore ~/dsh-backup 3f2a9c1e',
    'restore ~/dsh-backup --setup',
    'restore dsh-session-3f2a.zip --to ~/project',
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
          chooseFolder: prompts && (async (...question) => (await prompts()).askFolder(...question)),
          chooseCopy: prompts && (async (conflict) => (await prompts()).askConflict(conflict)),
        })
      },
      (result) => {
        const view = outcomeView(result, rootFlagOf(command))
        return result.setup ? { ...view, lines: [...view.lines, ...restoredSetupLines(result.setup)] } : view
      },
    ),
  )
}
