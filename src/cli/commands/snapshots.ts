import type { Command } from 'commander'
import { listSnapshots, type SnapshotInfo } from '../../jobs/snapshots.js'
import { formatTime } from '../../system/dates.js'
import { formatBytes, shellWord } from '../../system/words.js'
import { addOrigin, withExamples } from '../options.js'
import { run } from '../run.js'
import { type Column, table } from '../terminal/table.js'

const bytes = (amount: number | undefined): string => (amount === undefined ? '?' : formatBytes(amount))

const COLUMNS: Column<SnapshotInfo>[] = [
  { title: 'SNAPSHOT', cell: ({ id }) => id },
  { title: 'TIME', cell: ({ time }) => formatTime(time) },
  { title: 'ORIGIN', cell: ({ origin }) => origin, shrink: 'end' },
  { title: 'SESSIONS', cell: ({ sessions }) => String(sessions ?? '?'), align: 'right' },
  { title: 'SIZE', cell: ({ size }) => bytes(size), align: 'right' },
  { title: 'NEW', cell: ({ added }) => bytes(added), align: 'right' },
]

export function define(command: Command): void {
  command.argument('<repo>', 'a folder or rclone:REMOTE:PATH')
  withExamples(addOrigin(command), 'snapshots ~/dsh-backup')

  command.action((repository: string, { origin }: { origin?: string }) =>
    run(
      command,
      ({ common }) => listSnapshots({ ...common, repository, origin }),
      ({ snapshots }) => ({
        lines: snapshots.length > 0 ? table(snapshots, COLUMNS) : ['There are no snapshots yet.'],
        next:
          snapshots.length > 0 && `\`dsh-pack inspect ${shellWord(repository)} --snapshot ID\` shows what one holds.`,
      }),
    ),
  )
}
