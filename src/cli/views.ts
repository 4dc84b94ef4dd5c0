// Tables that several commands print.
import type { Command } from 'commander'
import type { ChangeResult } from '../changes/change-root.js'
import { shortId } from '../dsh/layout.js'
import type { Pruning } from '../jobs/backup/prune/prune-origin.js'
import type { SessionOutcome } from '../jobs/restore/draft.js'
import { type Message, msg, sentences } from '../messages/message.js'
import type { SessionInfo } from '../sources/describe.js'
import { sum } from '../system/collections.js'
import { formatTime } from '../system/dates.js'
import { formatBytes, shellWord } from '../system/words.js'
import { say, t } from './language.js'
import { table } from './terminal/table.js'
import type { Line } from './terminal/text.js'
import type { View } from './view.js'

/** Beyond this, a finished restore or move prints its totals only. */
export const MAX_OUTCOME_ROWS = 40

export function markedTitle({ title, mark, parent }: SessionInfo): string {
  const name = title ?? t(parent === null ? 'cli.untitled' : 'cli.subagent')
  return mark ? `[${t(`cli.mark-${mark}`)}] ${name}` : name
}

/** Each subagent follows its parent. */
export function sessionTable(sessions: SessionInfo[]): Line[] {
  const ids = new Set(sessions.map(({ id }) => id))
  const children = Map.groupBy(sessions, ({ parent }) => (parent !== null && ids.has(parent) ? parent : null))
  const depths = new Map<SessionInfo, number>()
  const visit = (session: SessionInfo, depth: number): void => {
    if (depths.has(session)) return
    depths.set(session, depth)
    for (const child of children.get(session.id) ?? []) visit(child, depth + 1)
  }
  for (const session of [...(children.get(null) ?? []), ...sessions]) visit(session, 0)

  const titleOf = (session: SessionInfo): string => {
    const indent = session.parent === null ? '' : `${'  '.repeat(Math.max(0, (depths.get(session) ?? 0) - 1))}- `
    return indent + markedTitle(session)
  }
  return table(
    [...depths.keys()],
    [
      { title: 'ID', cell: ({ id }) => shortId(id) },
      { title: t('cli.column-title'), cell: titleOf, shrink: 'end' },
      { title: t('cli.column-workspace'), cell: ({ workspace, cwd }) => workspace ?? cwd ?? '-', shrink: 'start' },
      { title: t('cli.column-last-used'), cell: ({ lastUsed }) => formatTime(lastUsed), needsWindow: 52 },
      { title: t('cli.column-turns'), cell: ({ turns }) => String(turns ?? '-'), align: 'right', needsWindow: 76 },
      { title: t('cli.column-size'), cell: ({ size }) => formatBytes(size), align: 'right', needsWindow: 68 },
    ],
  )
}

/** Every command counts a subagent as a session. */
export function sessionTotals(sessions: SessionInfo[]): string {
  const subagents = sessions.filter(({ parent }) => parent !== null).length
  const totals = { count: sessions.length, size: formatBytes(sum(sessions, ({ size }) => size)) }
  return subagents > 0 ? t('cli.totals-with-subagents', { ...totals, subagents }) : t('cli.totals', totals)
}

export function outcomeRows(sessions: SessionOutcome[]): Line[] {
  if (sessions.length === 0) return []
  return table(sessions, [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: t('cli.column-title'), cell: ({ title }) => title ?? t('cli.untitled'), shrink: 'end' },
    { title: t('cli.column-action'), cell: ({ action }) => t(`cli.action-${action}`) },
    { title: t('cli.column-why'), cell: ({ reason }) => reason, shrink: 'end' },
  ])
}

export function outcomeTotals(sessions: SessionOutcome[]): Message[] {
  return [...Map.groupBy(sessions, ({ action }) => action)].map(([action, { length }]) =>
    msg(`cli.total-${action}`, { count: length }),
  )
}

export function outcomeView(
  { sessions, root, dryRun, change }: ChangeResult & { sessions: SessionOutcome[] },
  rootFlag: string,
): View {
  const affected = sessions.filter(({ action }) => action !== 'keep')
  const moves = new Set(affected.flatMap(({ from, to }) => (from && to && from !== to ? `${from} -> ${to}` : [])))
  const totals = outcomeTotals(sessions)
  const summary = sentences(
    msg(dryRun ? 'cli.outcome-dry' : 'cli.outcome', {
      root,
      totals: totals.length > 0 ? totals : msg('cli.total-none'),
    }),
    change === null && msg('common.nothing-changed'),
  )
  const showsRows = affected.length > 0 && (dryRun || affected.length <= MAX_OUTCOME_ROWS)
  return {
    lines: [...(showsRows ? outcomeRows(affected) : []), ...moves, say(summary)],
    next: dryRun ? t('cli.run-for-real') : change !== null && t('cli.start-or-undo', { flags: rootFlag }),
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

/** A dry run shows what the policy makes of every snapshot; a real one shows those that went. */
export function pruningLines({ snapshots, freed, waiting }: Pruning, dryRun = false): Line[] {
  const removed = snapshots.filter(({ reasons }) => reasons.length === 0)
  const shown = dryRun ? snapshots : removed
  const rows = table(shown, [
    { title: t('cli.column-snapshot'), cell: ({ id }) => id },
    { title: t('cli.column-time'), cell: ({ time }) => formatTime(time) },
    {
      title: t('cli.column-action'),
      cell: ({ reasons }) => (reasons.length > 0 ? t('cli.kept-as', { reasons }) : t('cli.remove')),
      shrink: 'end',
    },
  ])
  const figures = { count: removed.length, kept: snapshots.length - removed.length, size: formatBytes(freed) }
  return [
    ...(shown.length > 0 ? rows : []),
    t(dryRun ? 'cli.pruned-dry' : 'cli.pruned', figures),
    ...(waiting > 0 ? [t('cli.prune-waits', { size: formatBytes(waiting) })] : []),
  ]
}
