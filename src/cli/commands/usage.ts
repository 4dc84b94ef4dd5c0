import type { Command } from 'commander'
import { shortId } from '../../dsh/layout.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { sizeOf } from '../../jobs/usage/disk-space.js'
import { type SessionsUsage, usage, type UsageResult } from '../../jobs/usage/usage.js'
import { formatTime } from '../../system/dates.js'
import { formatBytes } from '../../system/words.js'
import { t } from '../language.js'
import { withExamples } from '../options.js'
import { run } from '../run.js'
import { type Column, table } from '../terminal/table.js'
import type { Line } from '../terminal/text.js'
import type { View } from '../view.js'
import { markedTitle } from '../views.js'

const MAX_WORKSPACES = 10

export function define(command: Command): void {
  withExamples(command, 'usage', 'usage --json')
  command.action(() => run(command, ({ common }) => usage(common), view))
}

function view(result: UsageResult): View {
  const sections = [kindLines, workspaceLines, ageLines, largestLines, freeingLines].map((lines) => lines(result))
  const total = t('usage.total', { root: result.root, size: formatBytes(result.size) })
  return { lines: [total, ...sections.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : []))] }
}

/** Nothing for no rows. The last column is the size. */
function sizeTable<Row extends { size: number }>(rows: Row[], columns: Column<Row>[]): Line[] {
  if (rows.length === 0) return []
  return table(rows, [
    ...columns,
    { title: t('cli.column-size'), cell: ({ size }) => formatBytes(size), align: 'right' },
  ])
}

function sessionsColumn(): Column<SessionsUsage> {
  return { title: t('usage.column-sessions'), cell: ({ sessions }) => String(sessions), align: 'right' }
}

function kindLines({ kinds }: UsageResult): Line[] {
  return sizeTable(
    kinds.filter(({ files }) => files > 0),
    [
      { title: t('usage.column-kind'), cell: ({ kind }) => t(`usage.kind-${kind}`), shrink: 'end' },
      { title: t('usage.column-files'), cell: ({ files }) => String(files), align: 'right' },
    ],
  )
}

function workspaceLines({ workspaces }: UsageResult): Line[] {
  const rest = workspaces.slice(MAX_WORKSPACES)
  const rows = sizeTable(workspaces.slice(0, MAX_WORKSPACES), [
    { title: t('cli.column-workspace'), cell: ({ title }) => title ?? '-', shrink: 'end' },
    { title: t('usage.column-folder'), cell: ({ path }) => path ?? '-', shrink: 'start' },
    sessionsColumn(),
  ])
  if (rest.length === 0) return rows
  return [...rows, t('usage.more-workspaces', { count: rest.length, size: formatBytes(sizeOf(rest)) })]
}

function ageLines({ ages, archived }: UsageResult): Line[] {
  const rows = [
    ...ages.map((age) => ({ ...age, name: t('usage.unused-for', { days: age.days }) })),
    { ...archived, name: t('usage.archived') },
  ]
  return sizeTable(
    rows.filter(({ sessions }) => sessions > 0),
    [{ title: t('usage.column-age'), cell: ({ name }) => name }, sessionsColumn()],
  )
}

function largestLines({ largest }: UsageResult): Line[] {
  return sizeTable(largest, [
    { title: 'ID', cell: ({ session }) => shortId(session.id) },
    { title: t('usage.column-largest'), cell: ({ session }) => markedTitle(session), shrink: 'end' },
    { title: t('cli.column-last-used'), cell: ({ session }) => formatTime(session.lastUsed), needsWindow: 52 },
  ])
}

/** One command of each sort. They are not in a table, which would cut them to the window. */
function freeingLines({ root, workspaces, ages, archived, largest, history }: UsageResult): Line[] {
  const oldest = ages.findLast(({ sessions }) => sessions > 0)
  const moves = [oldest, archived, workspaces[0], largest[0]].flatMap((some) =>
    some?.command ? [{ size: some.size, command: some.command }] : [],
  )
  const replaceable = history.filter(({ onlyCopyOf }) => onlyCopyOf.length === 0)
  const clearing =
    replaceable.length > 0 ? [{ size: sizeOf(replaceable), command: commandFor(root, 'undo', '--clear') }] : []
  const onlyCopies = history.filter(({ onlyCopyOf }) => onlyCopyOf.length > 0)
  const section = (text: string, ways: { size: number; command: string }[]): Line[] => {
    const lines = ways.map(({ size, command }) => `${formatBytes(size).padStart(10)}  ${command}`)
    return lines.length > 0 ? [{ text, style: 'bold' }, ...lines] : []
  }
  return [
    ...section(t('usage.to-move'), moves),
    ...section(t('usage.to-clear'), clearing),
    ...section(t('usage.to-delete'), onlyCopies),
  ]
}
