import { type Command, Option } from 'commander'
import type { HistoryEntry } from '../../changes/history-bound.js'
import { nameOfKind } from '../../changes/plan.js'
import { clearHistory, listHistory, undo, type UndoResult } from '../../changes/undo.js'
import { sum } from '../../system/collections.js'
import { formatTime } from '../../system/dates.js'
import { formatBytes } from '../../system/words.js'
import { t } from '../language.js'
import { addChangeOptions, withExamples } from '../options.js'
import { run } from '../run.js'
import { table } from '../terminal/table.js'
import type { View } from '../view.js'
import { rootFlagOf } from '../views.js'

const MAX_IDS_SHOWN = 5

interface Flags {
  list?: boolean
  clear?: true | string
  dryRun?: boolean
  force?: boolean
}

export function define(command: Command): void {
  command
    .addOption(new Option('--list', t('help.undo-list')).conflicts('clear'))
    .option('--clear [change]', t('help.undo-clear'))
  withExamples(addChangeOptions(command), 'undo', 'undo --list', 'undo --clear')

  command.action(({ list, clear, ...flags }: Flags) => {
    if (list)
      return run(
        command,
        ({ common }) => listHistory(common),
        ({ changes }) => historyView(changes, rootFlagOf(command)),
      )
    if (clear === undefined) return run(command, ({ common }) => undo({ ...flags, ...common }), undoneView)
    return run(
      command,
      ({ common }) => clearHistory({ ...flags, ...common, id: clear === true ? undefined : Number(clear) }),
      ({ changes, dryRun }) => ({
        lines: [
          t(dryRun ? 'cli.cleared-dry' : 'cli.cleared', {
            count: changes.length,
            size: formatBytes(sum(changes, ({ size }) => size)),
          }),
        ],
      }),
    )
  })
}

function undoneView({ undone, sessions, dryRun }: UndoResult): View {
  if (!undone) return { lines: [t('cli.nothing-undone')] }
  const what = t('cli.change', {
    kind: nameOfKind(undone.kind),
    time: formatTime(undone.time),
    summary: undone.summary,
  })
  if (dryRun)
    return {
      lines: [t('cli.undone-dry', { what }), ...sessions.map((id) => `  ${id}`)],
      next: t('cli.run-for-real'),
    }
  return { lines: [t('cli.undone', { what, count: sessions.length })] }
}

function historyView(changes: HistoryEntry[], rootFlag: string): View {
  if (changes.length === 0) return { lines: [t('cli.no-history')] }
  const rows = table(changes, [
    { title: t('cli.column-change'), cell: ({ id }) => String(id), align: 'right' },
    { title: t('cli.column-time'), cell: ({ time }) => formatTime(time) },
    {
      title: t('cli.column-what'),
      cell: ({ kind, summary }) => t('common.because', { outcome: nameOfKind(kind), reason: summary }),
      shrink: 'end',
    },
    { title: t('cli.column-size'), cell: ({ size }) => formatBytes(size), align: 'right' },
  ])
  const precious = changes.filter(({ onlyCopyOf }) => onlyCopyOf.length > 0)
  return {
    lines: [
      ...rows,
      ...precious.map(({ folder, onlyCopyOf }) => t('cli.only-copy', { folder, sessions: firstFew(onlyCopyOf) })),
    ],
    next: t('cli.after-history', { flags: rootFlag }),
  }
}

/** A removal may hold thousands. */
function firstFew(ids: string[]): string[] {
  return ids.length > MAX_IDS_SHOWN ? [...ids.slice(0, MAX_IDS_SHOWN), '…'] : ids
}
