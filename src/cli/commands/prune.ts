import type { Command } from 'commander'
import { prune, type PruneOptions } from '../../jobs/backup/prune/prune.js'
import { addDryRun, addOrigin, addRetention, withExamples } from '../options.js'
import { run } from '../run.js'
import { pruningLines } from '../views.js'
import { t } from '../language.js'

export function define(command: Command): void {
  command.argument('<repo>', t('help.repo'))
  addDryRun(addOrigin(addRetention(command)))
  withExamples(command, 'prune ~/dsh-backup --keep-daily 7 --keep-weekly 4 --keep-monthly 12 --dry-run')

  command.action((repository: string, flags: Omit<PruneOptions, 'repository'>) =>
    run(
      command,
      ({ common }) => prune({ ...flags, ...common, repository }),
      (result) => ({
        lines: pruningLines(result, result.dryRun),
        next: result.dryRun && t('cli.run-for-real'),
      }),
    ),
  )
}
