import { parentOf } from '../dsh/log/header.js'
import { withSubagents } from '../dsh/sessions.js'
import { memoize, unique } from '../system/collections.js'
import { badTime, parseTime } from '../system/dates.js'
import { PackError } from '../system/errors.js'
import { isSamePath, realFolder, resolveTypedAnywhere, styleOf } from '../system/paths.js'
import { shellWord } from '../system/words.js'
import { type Catalog, headerOf, narrow, workspacesBySession } from './catalog.js'
import { type Described, lastUseOf, titleOf } from './describe.js'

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
  /** Says that no other part is given on purpose. */
  all?: boolean
}

export function isFiltered({ ids, workspaces, title, since }: Selection): boolean {
  return !!ids?.length || !!workspaces?.length || title !== undefined || since !== undefined
}

export function needsDetails({ title, since }: Selection): boolean {
  return title !== undefined || since !== undefined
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

/** Tells the ids that a selection may mean. Undefined if it takes every session to tell. */
export function namedBy({ ids = [], workspaces = [] }: Selection): ((id: string) => boolean) | undefined {
  const prefixes = ids.map(prefixIn)
  if (ids.length === 0 || workspaces.length > 0) return undefined
  return (id) => {
    const name = bare(id)
    return prefixes.some((prefix) => name.startsWith(prefix))
  }
}

export function matchId(typed: string, ids: string[], location: string): string {
  const wanted = prefixIn(typed)
  const matches = wanted ? ids.filter((id) => bare(id).startsWith(wanted)) : []
  const match = matches.length === 1 ? matches[0] : matches.find((id) => id === typed)
  if (match) return match
  if (matches.length === 0)
    throw new PackError(
      'no-match',
      `No session in ${location} has an id that starts with "${typed}".`,
      '`dsh-pack list` and `dsh-pack inspect` show the ids.',
    )
  throw new PackError('ambiguous', `"${typed}" starts the ids of ${matches.length} sessions.`, [
    'Give more of the id:',
    ...matches.slice(0, 10),
  ])
}

/** The folders, as session headers spell them, that a path or a title names. */
function matchWorkspace(typed: string, catalog: Catalog, location: string): string[] {
  const workspaces = workspacesBySession(catalog)
  const folders = catalog.sessions.flatMap((session) => {
    const { cwd } = headerOf(session)
    return cwd === undefined ? [] : [{ cwd, workspace: workspaces.get(session.id) }]
  })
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
    const matches = folders.filter(attempt)
    const paths = unique(matches.map(({ cwd, workspace }) => workspace?.path ?? cwd))
    if (paths.length > 1 && attempt !== attempts[0])
      throw new PackError('ambiguous', `${paths.length} workspaces are called "${typed}".`, [
        'Give the path:',
        ...paths.map((each) => `--workspace ${shellWord(each)}`),
      ])
    if (paths.length > 0) return matches.map(({ cwd }) => cwd)
  }
  throw new PackError(
    'no-match',
    `No workspace with sessions in ${location} has the path or title "${typed}".`,
    '`dsh-pack list` and `dsh-pack inspect` show the workspaces.',
  )
}

export function select(source: Described & { location: string }, selection: Selection): Catalog {
  const { catalog, location } = source
  if (!isFiltered(selection)) return narrow(catalog, catalog.sessions, catalog.strays)
  if (selection.all)
    throw new PackError('usage', '--all cannot be combined with ids or filters.', 'Give one or the other.')

  const known = new Set(catalog.sessions.map(({ id }) => id))
  const candidates = unique([...known, ...catalog.strays.map(({ session }) => session)])
  const ids = new Set(selection.ids?.map((typed) => (known.has(typed) ? typed : matchId(typed, candidates, location))))
  const folders = new Set(selection.workspaces?.flatMap((typed) => matchWorkspace(typed, catalog, location)))
  const since = selection.since === undefined ? { start: -Infinity } : parseTime(selection.since)
  if (!since) throw badTime('--since', selection.since!)
  const { title } = selection
  if (title?.trim() === '') throw new PackError('usage', '--title is blank.', 'Give part of a title, or use --all.')

  const chosen = catalog.sessions.filter(
    (session) =>
      (ids.size > 0 ? ids.has(session.id) : !known.has(parentOf(headerOf(session)) ?? '')) &&
      (folders.size === 0 || folders.has(headerOf(session).cwd ?? '')) &&
      (title === undefined || fold(titleOf(source, session) ?? '').includes(fold(title))) &&
      lastUseOf(session) >= since.start,
  )
  const sessions = withSubagents(chosen, catalog.sessions, headerOf)
  const taken = new Set([...sessions.map(({ id }) => id), ...[...ids].filter((id) => !known.has(id))])
  return narrow(
    catalog,
    sessions,
    catalog.strays.filter(({ session }) => taken.has(session)),
  )
}

export function requireSessions(
  { catalog, location }: Pick<Described, 'catalog'> & { location: string },
  selection: Selection,
): void {
  if (catalog.sessions.length + catalog.strays.length > 0) return
  if (isFiltered(selection))
    throw new PackError(
      'no-match',
      `No session in ${location} matches the selection.`,
      '`dsh-pack list` and `dsh-pack inspect` take the same selection.',
    )
  throw new PackError(
    'no-root',
    `There are no sessions in ${location}.`,
    'Check that it is the folder that holds sessions/ and storages/.',
  )
}
