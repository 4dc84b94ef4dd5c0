import { parentOf } from '../dsh/log/header.js'
import { msg, type Text } from '../messages/message.js'
import { withSubagents } from '../session/group.js'
import type { Session } from '../session/session.js'
import { memoize, unique } from '../system/collections.js'
import { badTime, parseTime } from '../system/dates.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { isSamePath, realFolder, resolveTypedAnywhere, segmentsBeneath, styleOf } from '../system/paths.js'
import { shellWord } from '../system/words.js'
import { learnTitles, readCaches } from './describe.js'
import { narrow, type Source, workspacesBySession } from './source.js'

/** A session must meet every part that is given. Its subagents come with it, at any depth. */
export interface Selection {
  /** Ids or unique prefixes, with or without `session-`. */
  ids?: string[]
  /** Paths or titles; any of them. */
  workspaces?: string[]
  /** Text that the title contains, in any letter case. */
  title?: string
  /** An age such as `7d`, or a date. */
  since?: string
  /** Last used before this age or date. A date's own day is not included. */
  before?: string
  /** Only those that are archived in DSH. */
  archived?: boolean
  /** Says that no other part is given on purpose. */
  all?: boolean
}

export function isFiltered({ ids, workspaces, title, since, before, archived }: Selection): boolean {
  const hasDetail = [title, since, before].some((detail) => detail !== undefined)
  return !!ids?.length || !!workspaces?.length || hasDetail || !!archived
}

function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase()
}

function bare(id: string): string {
  return id.toLowerCase().replace(/^session-/, '')
}

function prefixIn(typed: string): string {
  return bare(typed.trim().replace(/[\\/]$/, ''))
}

export function isNamedBy(typed: string, id: string): boolean {
  return bare(id).startsWith(prefixIn(typed))
}

export function matchId(typed: string, ids: string[], location: Text): string {
  const matches = prefixIn(typed) ? ids.filter((id) => isNamedBy(typed, id)) : []
  const match = matches.length === 1 ? matches[0] : matches.find((id) => id === typed)
  if (match) return match
  if (matches.length === 0) throw new PackError('no-match', msg('sources.no-such-id', { location, typed }))
  throw new PackError('ambiguous', msg('sources.several-ids', { typed, count: matches.length }), matches.slice(0, 10))
}

export interface SelectOptions {
  /**
   * A workspace stands for itself alone, even if it has no session. This is for commands that take sessions away, so
   * that running one again does not go on to other projects.
   */
  isExact?: boolean
}

function workspaceFlag(path: string): string {
  return `--workspace ${shellWord(path)}`
}

/** The folders, as session headers spell them, that a path or a title names. Failing that, those beneath the path. */
function matchWorkspace(typed: string, source: Source, { isExact }: SelectOptions): string[] {
  // As a path, a blank would stand for the current folder.
  if (typed.trim() === '') throw new PackError('usage', msg('sources.blank-workspace'))
  const { location } = source
  const workspaces = workspacesBySession(source)
  const folders = source.sessions.flatMap((session) => {
    const { cwd } = session.header
    return cwd === undefined ? [] : [{ cwd, workspace: workspaces.get(session.id) }]
  })
  const emptyOnes = isExact ? source.workspaces.filter(({ sessionIds }) => sessionIds.length === 0) : []
  const candidates = [...folders, ...emptyOnes.map((workspace) => ({ cwd: workspace.path, workspace }))]
  const path = resolveTypedAnywhere(typed)
  const spellings = [path, realFolder(path) ?? path]
  const isAtPath = memoize((folder: string) => spellings.some((spelling) => isSamePath(spelling, folder)))
  const isNamed = memoize((name: string) => fold(name) === fold(typed).replace(/[\\/]$/, ''))

  const attempts: ((folder: (typeof folders)[number]) => boolean)[] = [
    ({ cwd, workspace }) => isAtPath(cwd) || isAtPath(workspace?.path ?? cwd),
    ({ workspace }) => !!workspace && isNamed(workspace.title),
    ({ cwd }) => isNamed(styleOf(cwd).basename(cwd)),
  ]
  for (const attempt of attempts) {
    const matches = candidates.filter(attempt)
    const paths = unique(matches.map(({ cwd, workspace }) => workspace?.path ?? cwd))
    if (paths.length > 1 && attempt !== attempts[0])
      throw new PackError(
        'ambiguous',
        msg('sources.several-workspaces', { typed, count: paths.length }),
        paths.map(workspaceFlag),
      )
    if (paths.length > 0) return matches.map(({ cwd }) => cwd)
  }
  const isBeneath = (folder: string): boolean => spellings.some((spelling) => segmentsBeneath(spelling, folder))
  const beneath = unique(folders.map(({ cwd }) => cwd)).filter(isBeneath)
  if (beneath.length === 0) throw new PackError('no-match', msg('sources.no-such-workspace', { location, typed }))
  if (isExact) throw new PackError('no-match', msg('sources.only-beneath', { path }), beneath.map(workspaceFlag))
  return beneath
}

export async function select(
  source: Source,
  selection: Selection,
  job: Job,
  options: SelectOptions = {},
): Promise<Source> {
  if (!isFiltered(selection)) return source
  if (selection.all) throw new PackError('usage', msg('sources.all-with-filters'))

  const known = new Set(source.sessions.map(({ id }) => id))
  const candidates = unique([...known, ...source.strays.map(({ session }) => session)])
  const idOf = (typed: string): string => (known.has(typed) ? typed : matchId(typed, candidates, source.location))
  const ids = new Set(selection.ids?.map(idOf))
  const folders = new Set(selection.workspaces?.flatMap((typed) => matchWorkspace(typed, source, options)))
  const placed = source.sessions.filter(
    ({ id, header, mark }) =>
      (!selection.archived || mark === 'archived') &&
      (ids.size > 0 ? ids.has(id) : !known.has(parentOf(header) ?? '')) &&
      (folders.size === 0 || folders.has(header.cwd ?? '')),
  )
  const sessions = withSubagents(await filterByDetails(placed, selection, job), source.sessions)
  const taken = new Set([...sessions.map(({ id }) => id), ...[...ids].filter((id) => !known.has(id))])
  const strays = source.strays.filter(({ session }) => taken.has(session))
  return narrow({ ...source, listsEveryWorkspace: false }, sessions, strays)
}

function startOf(option: string, typed: string): number {
  const time = parseTime(typed)
  if (!time) throw badTime(option, typed)
  return time.start
}

/** These cost a cache file or a log for each session, so they are looked at last. */
async function filterByDetails(sessions: Session[], selection: Selection, job: Job): Promise<Session[]> {
  const { since, before, title } = selection
  let chosen = sessions
  if (since !== undefined || before !== undefined) {
    const start = since === undefined ? -Infinity : startOf('--since', since)
    const end = before === undefined ? Infinity : startOf('--before', before)
    await readCaches(chosen, job)
    chosen = chosen.filter(({ lastUsed }) => lastUsed >= start && lastUsed < end)
  }
  if (title !== undefined) {
    if (title.trim() === '') throw new PackError('usage', msg('sources.blank-title'))
    await learnTitles(chosen, job)
    chosen = chosen.filter((session) => fold(session.title ?? '').includes(fold(title)))
  }
  return chosen
}

export function requireSessions({ sessions, strays, location }: Source, selection: Selection): void {
  if (sessions.length + strays.length > 0) return
  if (isFiltered(selection)) throw new PackError('no-match', msg('sources.no-match', { location }))
  throw new PackError('no-root', msg('sources.no-sessions', { location }))
}
