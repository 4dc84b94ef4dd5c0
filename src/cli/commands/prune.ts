import type { Command } from 'commander'
import type { PruneOptions } from '../../backup/prune.js'
import { addDryRun, addOrigin, addRetention, withExamples } from '../options.js'
import { run } from '../run.js'
import { pruningLines } from '../views.js'

export function addPrune(program: Command): void {
  const command = program
    .command('prune')
    .description('Remove the snapshots that a policy does not keep')
    .argument('<repo>', 'a folder or rclone:REMOTE:PATH')
  addDryRun(addOrigin(addRetention(command)))
  withExamples(command, 'prune ~/dsh-backup --keep-daily 7 --keep-weekly 4 --keep-monthly 12 --dry-run')

  command.action((repository: string, flags: Omit<PruneOptions, 'repository'>) =>
    run(
      command,
      async ({ common }) => (await import('../../backup/prune.js')).prune({ ...flags, ...common, repository }),
      (result) => ({
        lines: pruningLines(result, result.dryRun),
        next: result.dryRun && 'Run it again without --dry-run.',
      }),
    ),
  )
}
