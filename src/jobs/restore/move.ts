import { type ChangeOptions, type ChangeResult, changeRoot } from '../../changes/change-root.js'
import type { Plan } from '../../changes/plan.js'
import { requireRoot, resolveRoot } from '../../dsh/layout.js'
import { isSubagent } from '../../dsh/log/header.js'
import type { Log } from '../../dsh/log/log.js'
import { listingsOf, marksOf } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import { damagedLog } from '../../sources/problems.js'
import { isFiltered, type Selection } from '../../sources/select.js'
import { sum, unique } from '../../system/collections.js'
import { mapConcurrently } from '../../system/concurrency.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { futureRealFolder, realFolder, resolveTypedAnywhere } from '../../system/paths.js'
import { Draft, type SessionOutcome } from './draft.js'
import { type Route, routeOfChosen, routeOfFolder } from './move-routes.js'
import { localFolder } from './path-map.js'
import { type Target, targetOf } from './target.js'

/** Takes either `from` or `selection`. */
export interface MoveOptions extends ChangeOptions {
  /** Where the project folder was. It may be another system's path. */
  from?: string
  /** Sessions that go to `to` itself, from wherever they are. */
  selection?: Selection
  to: string
  /** Make `to` if it does not exist. */
  mkdir?: boolean
  /** Accept a `to` that does not exist yet. */
  keepPaths?: boolean
}

export interface MoveResult extends ChangeResult, Report {
  sessions: SessionOutcome[]
}

/**
 * Re-homes the sessions of a project folder that was moved, and of the folders beneath it; or else the chosen sessions.
 * It moves no project files.
 */
export function move(options: MoveOptions): Promise<MoveResult> {
  return runJob(options, (job) => {
    const root = resolveRoot(options.root)
    requireRoot(root)
    const { selection = {} } = options
    const isChosen = isFiltered(selection) || selection.all === true
    if (isChosen === (options.from !== undefined)) throw new PackError('usage', msg('restore.move-what'))
    if (options.from?.trim() === '') throw new PackError('usage', msg('restore.blank-old'))
    const from = options.from === undefined ? undefined : resolveTypedAnywhere(options.from)
    const to = futureRealFolder(localFolder(options.to, isChosen ? '--to' : 'NEW'))
    if (!realFolder(to) && !options.mkdir && !options.keepPaths)
      throw new PackError('unmapped', msg('restore.no-new-folder', { to }))

    return changeRoot(root, options, job, async (state, recovered) => {
      const target = targetOf(state)
      const route =
        from === undefined ? await routeOfChosen(target, selection, to, job) : routeOfFolder(target, from, to)
      const { groups, sessions, homes } = await planMove(target, route, job)
      const wasFinished = recovered.some(({ kind, isDone }) => kind === 'move' && isDone)
      if (from !== undefined && sessions.length + groups.length === 0 && !wasFinished)
        throw new PackError('no-match', msg('restore.nothing-to-move', { root, from }))
      const missing = homes.filter((home) => !realFolder(home))
      for (const home of options.mkdir ? [] : missing) job.notes.push(msg('restore.folder-missing', { home }))
      const plan: Plan = {
        kind: 'move',
        summary: msg('restore.move-summary', {
          from: from ?? msg('restore.move-chosen', { count: sessions.length }),
          to,
        }),
        groups,
        folders: options.mkdir ? [to, ...missing] : [],
      }
      return { plan, outcome: { sessions } }
    })
  })
}

async function planMove(
  target: Target,
  route: Route,
  job: Job,
): Promise<Pick<Plan, 'groups'> & { sessions: SessionOutcome[]; homes: string[] }> {
  const { cache } = target.state
  const draft = new Draft(target, job)
  const [listings, marks] = [listingsOf(target.registry), marksOf(target.registry)]
  const moving = route.moves.toSorted((a, b) => b.top.header.createdAt - a.top.header.createdAt)
  job.begin(
    'Reading',
    sum(moving, ({ logs }) => sum(logs, ({ stats }) => stats.size)),
  )

  const read = async (log: Log): Promise<void> => {
    const { fault } = await log.facts(job)
    if (fault) job.problems.push(damagedLog(log.header.id, log.path, fault))
  }
  await mapConcurrently(
    moving.flatMap(({ logs }) => logs),
    4,
    read,
  )

  const sessions = await mapConcurrently(
    moving,
    1,
    async ({ logs: files, top, cwd, mapInner }): Promise<SessionOutcome> => {
      const { header, knownFacts } = top
      const { id } = header
      const outcome = { id, title: knownFacts?.title?.text ?? null, from: header.cwd ?? null, to: cwd }
      if (header.cwd === cwd) return { ...outcome, action: 'keep', reason: job.say(msg('restore.already-there')) }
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
        mapInner,
      })
      if (listings.has(id) || (!isSubagent(header) && marks.get(id) !== 'archived'))
        draft.arrivals.push({ id, home: { path: cwd } })
      return { ...outcome, action: 'move', reason: job.say(route.reason) }
    },
  )
  const homes = unique(draft.arrivals.map(({ home }) => home!.path))
  return { groups: draft.groups(route.registry), sessions, homes }
}
