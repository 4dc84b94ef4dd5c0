import { type Command, Option } from 'commander'
import type { HistoryEntry } from '../../changes/history-bound.js'
import { clearHistory, listHistory, undo, type UndoResult } from '../../changes/undo.js'
import { sum } from '../../system/collections.js'
import { formatTime } from '../../system/dates.js'
import { count, formatBytes } from '../../system/words.js'
import { addChangeOptions, withExamples } from '../options.js'
import { run, type View } from '../run.js'
import { table } from '../terminal/table.js'
import { rootFlagOf } from '../views.js'

interface Flags {
  list?: boolean
  clear?: true | string
  dryRun?: boolean
  force?: boolean
}

export function define(command: Command): void {
  command
    .addOption(new Option('--list', 'show the history and the bytes that it keeps').conflicts('clear'))
    .option('--clear [change]', 'delete the bytes that the history keeps, or those of one change')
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
          `${dryRun ? 'Would clear' : 'Cleared'} ${count(changes.length, 'change')}, ${formatBytes(sum(changes, ({ size }) => size))}.`,
        ],
      }),
    )
  })
}

function undoneView({ undone, sessions, dryRun }: UndoResult): View {
  if (!undone) return { lines: ['Nothing more was taken back.'] }
  const what = `the ${undone.kind} of ${formatTime(undone.time)} (${undone.summary})`
  if (dryRun)
    return {
      lines: [`Would take back ${what}:`, ...sessions.map((id) => `  ${id}: as it was before`)],
      next: 'Run it again without --dry-run.',
    }
  return { lines: [`Took back ${what}, in ${count(sessions.length, 'session')}.`] }
}

function historyView(changes: HistoryEntry[], rootFlag: string): View {
  if (changes.length === 0) return { lines: ['The history is empty.'] }
  const rows = table(changes, [
    { title: 'CHANGE', cell: ({ id }) => String(id), align: 'right' },
    { title: 'TIME', cell: ({ time }) => formatTime(time) },
    { title: 'WHAT', cell: ({ kind, summary }) => `${kind} ${summary}`, shrink: 'end' },
    { title: 'KEPT', cell: ({ size }) => formatBytes(size), align: 'right' },
  ])
  const precious = changes.filter(({ onlyCopyOf }) => onlyCopyOf.length > 0)
  return {
    lines: [
      ...rows,
      ...precious.map(
        ({ folder, onlyCopyOf }) => `${folder} may hold the only copy of turns of ${onlyCopyOf.join(', ')}.`,
      ),
    ],
    next: `\`dsh-pack undo --clear${rootFlag}\` frees the space.`,
  }
}
