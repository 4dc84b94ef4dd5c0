// Tables that several commands print.
import type { Command } from 'commander'
import type { Pruning } from '../jobs/backup/prune/prune-origin.js'
import type { ChangeResult } from '../changes/change-root.js'
import { shortId } from '../dsh/layout.js'
import type { SessionOutcome } from '../jobs/restore/draft.js'
import type { SessionInfo } from '../sources/describe.js'
import { groupBy, sum } from '../system/collections.js'
import { formatTime } from '../system/dates.js'
import { count, formatBytes, shellWord } from '../system/words.js'
import type { View } from './run.js'
import { table } from './terminal/table.js'
import type { Line } from './terminal/text.js'

/** Beyond this, a finished restore or move prints its totals only. */
const MAX_OUTCOME_ROWS = 40

/** Each subagent follows its parent. */
export function sessionTable(sessions: SessionInfo[]): Line[] {
  const ids = new Set(sessions.map(({ id }) => id))
  const children = groupBy(sessions, ({ parent }) => (parent !== null && ids.has(parent) ? parent : null))
  const depths = new Map<SessionInfo, number>()
  const visit = (session: SessionInfo, depth: number): void => {
    if (depths.has(session)) return
    depths.set(session, depth)
    for (const child of children.get(session.id) ?? []) visit(child, depth + 1)
  }
  for (const session of [...(children.get(null) ?? []), ...sessions]) visit(session, 0)

  const titleOf = (session: SessionInfo): string => {
    const { title, mark, parent } = session
    const indent = parent === null ? '' : `${'  '.repeat(Math.max(0, depths.get(session)! - 1))}- `
    return `${indent}${mark ? `[${mark}] ` : ''}${title ?? (parent === null ? '(untitled)' : '(subagent)')}`
  }
  return table(
    [...depths.keys()],
    [
      { title: 'ID', cell: ({ id }) => shortId(id) },
      { title: 'TITLE', cell: titleOf, shrink: 'end' },
      { title: 'WORKSPACE', cell: ({ workspace, cwd }) => workspace ?? cwd ?? '-', shrink: 'start' },
      { title: 'LAST USED', cell: ({ lastUsed }) => formatTime(lastUsed), needsWindow: 52 },
      { title: 'TURNS', cell: ({ turns }) => String(turns ?? '-'), align: 'right', needsWindow: 76 },
      { title: 'SIZE', cell: ({ size }) => formatBytes(size), align: 'right', needsWindow: 68 },
    ],
  )
}

export function sessionTotals(sessions: SessionInfo[]): string {
  const subagents = sessions.filter(({ parent }) => parent !== null).length
  const counts =
    count(sessions.length - subagents, 'session') + (subagents > 0 ? ` and ${count(subagents, 'subagent')}` : '')
  return `${counts}, ${formatBytes(sum(sessions, ({ size }) => size))}`
}

const DONE: Record<SessionOutcome['action'], string> = {
  add: 'added',
  advance: 'advanced',
  heal: 'healed',
  replace: 'replaced',
  keep: 'left as they are',
  conflict: 'in conflict',
  skip: 'skipped',
  move: 'moved',
}

export function outcomeView(
  { sessions, root, dryRun, change }: ChangeResult & { sessions: SessionOutcome[] },
  rootFlag: string,
): View {
  const rows = table(sessions, [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'TITLE', cell: ({ title }) => title ?? '(untitled)', shrink: 'end' },
    { title: 'ACTION', cell: ({ action }) => action },
    { title: 'WHY', cell: ({ reason }) => reason, shrink: 'end' },
  ])
  const moves = new Set(sessions.flatMap(({ from, to }) => (from && to && from !== to ? `${from} -> ${to}` : [])))
  const totals = [...groupBy(sessions, ({ action }) => action)]
    .map(([action, { length }]) => `${length} ${DONE[action]}`)
    .join(', ')
  const summary = `${dryRun ? 'Dry run on' : 'Sessions in'} ${root}: ${totals || 'none affected'}.${change === null ? ' Nothing was changed.' : ''}`
  return {
    lines: [...(dryRun || sessions.length <= MAX_OUTCOME_ROWS ? rows : []), ...moves, summary],
    next: dryRun
      ? 'Run it again without --dry-run.'
      : change !== null && `Start DSH. \`dsh-pack undo${rootFlag}\` takes this back.`,
  }
}

/** What a suggested command needs in order to act on the same root. */
export function rootFlagOf(command: Command): string {
  const { root } = command.optsWithGlobals<{ root?: string }>()
  return root === undefined ? '' : ` --root ${shellWord(root)}`
}

/** The same, and in the same folder of a repository. */
export function sameFlagsOf(command: Command): string {
  const { origin } = command.opts<{ origin?: string }>()
  return rootFlagOf(command) + (origin === undefined ? '' : ` --origin ${shellWord(origin)}`)
}

export function pruningLines({ snapshots, freed, waiting }: Pruning, dryRun = false): Line[] {
  const removed = snapshots.filter(({ reasons }) => reasons.length === 0).length
  const rows = table(snapshots, [
    { title: 'SNAPSHOT', cell: ({ id }) => id },
    { title: 'TIME', cell: ({ time }) => formatTime(time) },
    { title: 'KEPT AS', cell: ({ reasons }) => reasons.join('; ') || '(removed)', shrink: 'end' },
  ])
  return [
    ...rows,
    `${dryRun ? 'Would remove' : 'Removed'} ${count(removed, 'snapshot')}, freeing ${formatBytes(freed)}.`,
    ...(waiting > 0
      ? [`A later prune frees ${formatBytes(waiting)} more, which waits for a week in case a late snapshot needs it.`]
      : []),
  ]
}
