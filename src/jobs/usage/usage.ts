import { everyLog } from '../../changes/every-log.js'
import { readHistory, showEntry, type ShownHistoryEntry } from '../../changes/history-bound.js'
import { HISTORY, noteUnfinishedChange } from '../../changes/history.js'
import { QUARANTINE } from '../../changes/quarantine.js'
import { digestInPath, findUnused } from '../../changes/unused-attachments.js'
import { ATTACHMENTS, inRoot, resolveRoot, type RootOptions, STORAGES } from '../../dsh/layout.js'
import type { Root } from '../../dsh/root.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { msg } from '../../messages/message.js'
import { familiesOf } from '../../session/group.js'
import type { Session } from '../../session/session.js'
import { describeSession, learnTitles, readCaches, type SessionInfo } from '../../sources/describe.js'
import { readRootToCopy, reportStorages } from '../../sources/root/open-root.js'
import { sourceOfRoot } from '../../sources/root/root-source.js'
import { type Source, workspacesBySession } from '../../sources/source.js'
import { flatten, sum } from '../../system/collections.js'
import { HOUR_MS } from '../../system/dates.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { filesBeneath, type FileSize, sizeOf } from './disk-space.js'

const AGES_IN_DAYS = [7, 30, 90, 365]
const LARGEST_SHOWN = 10
const ARCHIVE_NAME = 'old-sessions.dshpack'

export type UsageKind =
  | 'logs'
  | 'superseded'
  | 'beside-logs'
  | 'strays'
  | 'attachments'
  | 'unused-attachments'
  | 'lists'
  | 'history'
  | 'quarantine'

/** Some sessions with their subagents. Attachments are shared, so they are in no session's size. */
export interface SessionsUsage {
  sessions: number
  size: number
  /** Moves them to cold storage. Null if there is no such command, or nothing to free. */
  command: string | null
}

export interface UsageResult extends Report {
  root: string
  /** The sum of `kinds`. */
  size: number
  /** Each file is of one kind. */
  kinds: { kind: UsageKind; files: number; size: number }[]
  /** Largest first. */
  workspaces: (SessionsUsage & { path: string | null; title: string | null })[]
  /** The sessions that have not been used for at least so many days. */
  ages: (SessionsUsage & { days: number })[]
  archived: SessionsUsage
  largest: (SessionsUsage & { session: SessionInfo })[]
  /** The changes whose saved files take room, newest first. `command` deletes those for good. */
  history: (ShownHistoryEntry & { command: string })[]
}

/** What takes the room in a root. It is safe while DSH is running. */
export function usage(options: RootOptions = {}): Promise<UsageResult> {
  return runJob(options, async (job) => {
    const root = resolveRoot(options.root)
    noteOtherHomes(options, job)
    const state = await readRootToCopy(root, job)
    const source = sourceOfRoot(state)
    await readCaches(source.sessions, job)
    reportStorages(state, job)
    noteUnfinishedChange(root, job)
    const kinds = await byKind(state, source, job)
    return { root, size: sizeOf(kinds), kinds, ...(await bySession(root, source, job)), history: byChange(root, job) }
  })
}

async function byKind(state: Root, source: Source, job: Job): Promise<UsageResult['kinds']> {
  const { path: root } = state
  const attachments = await filesBeneath(root, ATTACHMENTS, job)
  const digests = attachments.flatMap(({ path }) => digestInPath(path) ?? [])
  const { unused, doubt } = await findUnused(digests, await everyLog(root, state, job), job)
  if (doubt !== undefined) job.notes.push(msg('usage.unused-unknown', { path: inRoot(root, doubt) }))
  const isUnused = ({ path }: FileSize): boolean => unused.has(digestInPath(path) ?? '')

  const files: [UsageKind, { size: number }[]][] = [
    ['logs', source.sessions.map(({ top }) => top)],
    ['superseded', flatten(source.sessions, ({ logs }) => logs.slice(0, -1))],
    ['beside-logs', source.files.map(({ file }) => file)],
    ['strays', source.strays.map(({ file }) => file)],
    ['attachments', attachments.filter((file) => !isUnused(file))],
    ['unused-attachments', attachments.filter(isUnused)],
    ['lists', await filesBeneath(root, STORAGES, job)],
    ['history', await filesBeneath(root, HISTORY, job)],
    ['quarantine', await filesBeneath(root, QUARANTINE, job)],
  ]
  return files.map(([kind, each]) => ({ kind, files: each.length, size: sizeOf(each) }))
}

type BySession = Pick<UsageResult, 'workspaces' | 'ages' | 'archived' | 'largest'>

/** A subagent counts where its parent does, as it does in a selection. */
async function bySession(root: string, source: Source, job: Job): Promise<BySession> {
  const besideLogs = Map.groupBy(source.files, ({ session }) => session)
  const sizeOfSession = ({ id, size }: Session): number => size + sum(besideLogs.get(id) ?? [], ({ file }) => file.size)
  const families = familiesOf(source.sessions).map((family) => ({
    ...family,
    size: sum(family.members, sizeOfSession),
  }))
  const usageOf = (some: typeof families, selection?: string[]): SessionsUsage => ({
    sessions: sum(some, ({ members }) => members.length),
    size: sizeOf(some),
    command: selection && some.length > 0 ? commandFor(root, 'remove', ...selection, '--into', ARCHIVE_NAME) : null,
  })

  const listed = workspacesBySession(source)
  const titles = new Map<string | undefined, string>(source.workspaces.map(({ path, title }) => [path, title]))
  const byPath = Map.groupBy(families, ({ head }) => listed.get(head.id)?.path ?? head.header.cwd)
  const workspaces = [...byPath].map(([path, some]) => ({
    path: path ?? null,
    title: titles.get(path) ?? null,
    ...usageOf(some, path === undefined ? undefined : ['--workspace', path]),
  }))

  const ages = AGES_IN_DAYS.map((days) => {
    const limit = Date.now() - days * 24 * HOUR_MS
    const older = families.filter(({ head }) => head.lastUsed < limit)
    return { days, ...usageOf(older, ['--before', `${days}d`]) }
  })
  const archived = families.filter(({ head }) => head.mark === 'archived')

  const largest = families.toSorted((a, b) => b.size - a.size).slice(0, LARGEST_SHOWN)
  const heads = largest.map(({ head }) => head)
  await learnTitles(heads, job)
  return {
    workspaces: workspaces.sort((a, b) => b.size - a.size),
    ages,
    archived: usageOf(archived, ['--archived']),
    largest: largest.map((family) => ({
      session: describeSession(family.head, listed.get(family.head.id)),
      ...usageOf([family], [family.head.id]),
    })),
  }
}

function byChange(root: string, job: Job): UsageResult['history'] {
  try {
    return readHistory(root)
      .filter(({ size }) => size > 0)
      .map((entry) => ({ ...showEntry(entry, job), command: commandFor(root, 'undo', '--clear', String(entry.id)) }))
  } catch (error) {
    job.survive(error, msg('usage.no-history'))
    return []
  }
}
