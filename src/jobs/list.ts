import { noteUnfinishedChange } from '../changes/history.js'
import { resolveRoot, type RootOptions } from '../dsh/layout.js'
import { noteOtherHomes } from '../dsh/runtime/known-homes.js'
import { msg } from '../messages/message.js'
import { familiesOf } from '../session/group.js'
import { describeSession, describeSessions, learnTitles, type SessionInfo } from '../sources/describe.js'
import { openRoot } from '../sources/root/open-root.js'
import type { Selection } from '../sources/select.js'
import { type Source, workspacesBySession } from '../sources/source.js'
import { flatten, sum } from '../system/collections.js'
import { PackError } from '../system/errors.js'
import { type Job, type Report, runJob } from '../system/job.js'

export const LIST_ORDERS = ['used', 'size', 'turns', 'title'] as const

export interface ListOptions extends RootOptions {
  selection?: Selection
  /** Latest, largest or longest first, or by title. `size` counts a session's subagents too. */
  sort?: (typeof LIST_ORDERS)[number]
  /** How many sessions to list. Their subagents come on top of that. */
  limit?: number
}

export interface ListResult extends Report {
  root: string
  /** Most recently used first. With `sort` or `limit`, each subagent follows its parent. */
  sessions: SessionInfo[]
}

export function listSessions(options: ListOptions = {}): Promise<ListResult> {
  const list = async (job: Job): Promise<Omit<ListResult, keyof Report>> => {
    checkOrder(options)
    const root = resolveRoot(options.root)
    noteOtherHomes(options, job)
    const source = await openRoot(root, options.selection ?? {}, job)
    await learnTitles(source.sessions, job)
    noteUnfinishedChange(root, job)
    const { strays } = source
    if (strays.length > 0) job.notes.push(msg('sources.not-listed', { count: strays.length, path: strays[0]!.path }))
    const isArranged = options.sort !== undefined || options.limit !== undefined
    return { root, sessions: isArranged ? arrange(source, options, job) : describeSessions(source) }
  }
  return runJob(options, list, { usesChecksums: false })
}

function checkOrder({ sort, limit }: ListOptions): void {
  if (sort !== undefined && !LIST_ORDERS.includes(sort))
    throw new PackError('usage', msg('cli.not-a-choice', { option: '--sort', typed: sort, choices: LIST_ORDERS }))
  if (limit !== undefined && !(Number.isSafeInteger(limit) && limit > 0))
    throw new PackError('usage', msg('usage.bad-limit'))
}

function arrange(source: Source, { sort = 'used', limit, language }: ListOptions, job: Job): SessionInfo[] {
  const families = familiesOf(source.sessions).map((family) => ({
    ...family,
    size: sum(family.members, ({ size }) => size),
  }))
  type Each = (typeof families)[number]
  const collator = new Intl.Collator(language ?? 'en', { numeric: true })
  const orders: Record<typeof sort, (a: Each, b: Each) => number> = {
    used: (a, b) => b.head.lastUsed - a.head.lastUsed,
    size: (a, b) => b.size - a.size,
    turns: (a, b) => (b.head.turns ?? 0) - (a.head.turns ?? 0),
    title: (a, b) => collator.compare(a.head.title ?? '', b.head.title ?? ''),
  }
  families.sort((a, b) => orders[sort](a, b) || orders.used(a, b))

  const shown = flatten(families.slice(0, limit), ({ members }) => members)
  const leftOut = source.sessions.length - shown.length
  if (leftOut > 0) job.notes.push(msg('usage.beyond-limit', { count: leftOut }))
  const workspaces = workspacesBySession(source)
  return shown.map((session) => describeSession(session, workspaces.get(session.id)))
}
