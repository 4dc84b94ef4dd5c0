import type { Command } from 'commander'
import { backup, backUp, type BackupOptions, type BackupResult } from '../../jobs/backup/backup.js'
import { recordedRun } from '../../jobs/schedule/recorded-run.js'
import { formatBytes, shellWord } from '../../system/words.js'
import { t } from '../language.js'
import {
  addDryRun,
  addNew,
  addOrigin,
  addRetention,
  addScheduledRun,
  addSetupChoices,
  type ScheduledFlags,
  useRclone,
  withExamples,
} from '../options.js'
import { run } from '../run.js'
import { setupLines } from '../setup-views.js'
import type { View } from '../view.js'
import { pruningLines, sameFlagsOf } from '../views.js'

type Flags = Omit<BackupOptions, 'repository'> & ScheduledFlags

export function define(command: Command): void {
  command.argument('<repo>', t('help.new-repo')).option('--rehash', t('help.rehash'))
  addScheduledRun(addDryRun(addNew(addOrigin(addRetention(addSetupChoices(command))))))
  withExamples(command, 'backup ~/dsh-backup', 'backup rclone:offsite:dsh --keep-daily 7 --keep-monthly 12')

  command.action((repository: string, { statusFile, ...flags }: Flags) =>
    run(
      command,
      ({ common }) => {
        useRclone(flags)
        const options = { ...flags, ...common, repository }
        if (statusFile === undefined) return backup(options)
        return recordedRun(statusFile, options, (job) => backUp({ ...options, unattended: true }, job))
      },
      (result) => backupView(result, sameFlagsOf(command)),
    ),
  )
}

function backupView(
  { repository, snapshot, sessions, size, added, readBack, setup, pruning }: BackupResult,
  sameFlags: string,
): View {
  const figures = t('cli.backup-figures', { count: sessions, size: formatBytes(size), added: formatBytes(added) })
  const policy = pruning ? pruningLines(pruning, snapshot === null) : []
  if (snapshot === null)
    return {
      lines: [t('cli.backed-up-dry', { repository, figures }), ...setupLines(setup, true), ...policy],
      next: t('cli.run-for-real'),
    }
  const checked = readBack === 'all' ? t('cli.checked-all') : t('cli.checked-new')
  return {
    lines: [
      t('cli.backed-up', { snapshot, repository, figures }),
      ...setupLines(setup, setup.isFirst && setup.files.length > 0),
      checked,
      ...policy,
    ],
    next:
      added === size &&
      process.stderr.isTTY &&
      t('cli.after-backup', { repository: shellWord(repository), flags: sameFlags }),
  }
}
