import type { Command } from 'commander'
import { listSnapshots, type SnapshotInfo } from '../../jobs/snapshots.js'
import { formatTime } from '../../system/dates.js'
import { formatBytes, shellWord } from '../../system/words.js'
import { addOrigin, withExamples } from '../options.js'
import { run } from '../run.js'
import { type Column, table } from '../terminal/table.js'
import { t } from '../language.js'

const bytes = (amount: number | undefined): string => (amount === undefined ? '?' : formatBytes(amount))

const COLUMNS: Column<SnapshotInfo>[] = [
  { title: t('cli.column-snapshot'), cell: ({ id }) => id },
  { title: t('cli.column-time'), cell: ({ time }) => formatTime(time) },
  { title: t('cli.column-machine'), cell: ({ origin }) => origin, shrink: 'end' },
  { title: t('cli.column-sessions'), cell: ({ sessions }) => String(sessions ?? '?'), align: 'right' },
  { title: t('cli.column-size'), cell: ({ size }) => bytes(size), align: 'right' },
  { title: t('cli.column-new'), cell: ({ added }) => bytes(added), align: 'right' },
]

export function define(command: Command): void {
  command.argument('<repo>', t('help.repo'))
  withExamples(addOrigin(command), 'snapshots ~/dsh-backup')

  command.action((repository: string, { origin }: { origin?: string }) =>
    run(
      command,
      ({ common }) => listSnapshots({ ...common, repository, origin }),
      ({ snapshots }) => ({
        lines: snapshots.length > 0 ? table(snapshots, COLUMNS) : [t('cli.no-snapshots')],
        next: snapshots.length > 0 && t('cli.after-snapshots', { repository: shellWord(repository) }),
      }),
    ),
  )
}
