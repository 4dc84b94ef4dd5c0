import nodePath from 'node:path'
import { type ChangeOptions, type ChangeResult, changeRoot } from '../../changes/change-root.js'
import type { Plan } from '../../changes/plan.js'
import { requireRoot, resolveRoot } from '../../dsh/layout.js'
import { isSubagent } from '../../dsh/log/header.js'
import type { Log } from '../../dsh/log/log.js'
import { repath } from '../../dsh/storage/registry-edit.js'
import { listingsOf, marksOf } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import { damagedLog } from '../../sources/problems.js'
import { memoize, sum, unique } from '../../system/collections.js'
import { mapConcurrently } from '../../system/concurrency.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { Spellings } from '../../system/letter-case.js'
import {
  futureRealFolder,
  isAbsoluteOn,
  realFolder,
  resolveTypedAnywhere,
  segmentsBeneath,
} from '../../system/paths.js'
import { Draft, type SessionOutcome } from './draft.js'
import { localFolder, mapPath } from './path-map.js'
import { type Target, targetOf } from './target.js'

export interface MoveOptions extends ChangeOptions {
  /** Where the project folder was. It may be another system's path. */
  from: string
  to: string
  /** Make `to` if it does not exist. */
  mkdir?: boolean
  /** Accept a `to` that does not exist yet. */
  keepPaths?: boolean
}

export interface MoveResult extends ChangeResult, Report {
  sessions: SessionOutcome[]
}

type NewPath = (path: string) => string | undefined

/** Re-homes the sessions of a project folder that was moved, and of the folders beneath it. It moves no project files. */
export function move(options: MoveOptions): Promise<MoveResult> {
  return runJob(options, (job) => {
    const root = resolveRoot(options.root)
    requireRoot(root)
    if (options.from.trim() === '') throw new PackError('usage', msg('restore.blank-old'))
    const from = resolveTypedAnywhere(options.from)
    const to = futureRealFolder(localFolder(options.to, 'NEW'))
    if (!realFolder(to) && !options.mkdir && !options.keepPaths)
      throw new PackError('unmapped', msg('restore.no-new-folder', { to }))

    return changeRoot(root, options, job, async (state, recovered) => {
      const { groups, sessions, homes } = await planMove(targetOf(state), newPaths(from, to), job)
      if (sessions.length + groups.length === 0 && !recovered.some(({ kind, isDone }) => kind === 'move' && isDone))
        throw new PackError('no-match', msg('restore.nothing-to-move', { root, from }))
      const missing = homes.filter((home) => !realFolder(home))
      for (const home of options.mkdir ? [] : missing) job.notes.push(msg('restore.folder-missing', { home }))
      const plan: Plan = {
        kind: 'move',
        summary: msg('restore.move-summary', { from, to }),
        groups,
        folders: options.mkdir ? [to, ...missing] : [],
      }
      return { plan, outcome: { sessions } }
    })
  })
}

/** Undefined for a path that stays. DSH records real paths, so OLD is also tried with its links resolved. */
function newPaths(from: string, to: string): NewPath {
  const spellings = isAbsoluteOn(nodePath, from) ? [from, futureRealFolder(from)] : [from]
  const mappings = spellings.map((spelling) => ({ from: spelling, to }))
  const isInward = !!segmentsBeneath(from, to)?.length
  const toMake = new Spellings()
  return memoize((path) => {
    const mapped = isInward && segmentsBeneath(to, path) ? undefined : mapPath(mappings, path)
    const real = mapped && toMake.futureFolder(mapped)
    return real === path ? undefined : real
  })
}

async function planMove(
  target: Target,
  newPath: NewPath,
  job: Job,
): Promise<Pick<Plan, 'groups'> & { sessions: SessionOutcome[]; homes: string[] }> {
  const { cache } = target.state
  const draft = new Draft(target, job)
  const [listings, marks] = [listingsOf(target.registry), marksOf(target.registry)]
  const moving = [...target.sessions]
    .filter(([, logs]) => logs.at(-1)!.header.cwd && newPath(logs.at(-1)!.header.cwd!))
    .sort(([, a], [, b]) => b[0]!.header.createdAt - a[0]!.header.createdAt)
  job.begin(
    'Reading',
    sum(moving, ([, logs]) => sum(logs, ({ stats }) => stats.size)),
  )

  const read = async (log: Log): Promise<void> => {
    const { fault } = await log.facts(job)
    if (fault) job.problems.push(damagedLog(log.header.id, log.path, fault))
  }
  await mapConcurrently(
    moving.flatMap(([, logs]) => logs),
    4,
    read,
  )

  const sessions = await mapConcurrently(moving, 1, async ([id, files]): Promise<SessionOutcome> => {
    const { header, knownFacts } = files.at(-1)!
    const cwd = newPath(header.cwd!)!
    const outcome = { id, title: knownFacts?.title?.text ?? null, from: header.cwd!, to: cwd }
    const stray = target.strays.get(id)?.[0]
    if (stray) {
      const reason = msg('restore.fix-first', {
        obstacle: msg('common.at', { path: stray.log.path, reason: stray.cause }),
      })
      job.problems.push({ code: 'skipped', session: id, message: msg('restore.not-moved', { id, reason }) })
      return { ...outcome, action: 'skip', reason: job.say(reason) }
    }
    await draft.install({
      id,
      cwd,
      logs: files.map((log) => ({ log })),
      outgoing: files,
      cache: cache.entriesOf(id),
      mapInner: (folder) => newPath(folder) ?? folder,
    })
    if (listings.has(id) || (!isSubagent(header) && marks.get(id) !== 'archived'))
      draft.arrivals.push({ id, home: { path: cwd } })
    return { ...outcome, action: 'move', reason: job.say(msg('restore.folder-moved')) }
  })
  const homes = unique(draft.arrivals.map(({ home }) => home!.path))
  return { groups: draft.groups(repath(target.registry, newPath)), sessions, homes }
}
