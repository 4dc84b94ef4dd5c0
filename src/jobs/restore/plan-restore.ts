import type { Plan } from '../../changes/plan.js'
import { dshOfHome } from '../../dsh/home-version.js'
import type { Root } from '../../dsh/root.js'
import { isSetToPlainLogs } from '../../dsh/rules.js'
import { msg } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import { learnFacts } from '../../sources/describe.js'
import { inEncoding } from '../../sources/encoding.js'
import { noteTornTails, reportLogs } from '../../sources/problems.js'
import type { Source } from '../../sources/source.js'
import { sum, unique } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { type DestinationOptions, Destinations } from './destinations.js'
import { Draft, type SessionOutcome } from './draft.js'
import { type LocalCopy, localCopyOf } from './local-copy.js'
import { withLostTitles } from './lost-titles.js'
import { ArrivalMender } from './mend-arrivals.js'
import type { OnConflict } from './merge-session.js'
import { attachmentGroups, strayGroups } from './plan-files.js'
import { SessionPlanner } from './plan-sessions.js'
import { planSetup, type RestoredSetup } from './plan-setup.js'
import { reportPlaces } from './report-places.js'
import { bringsPlainLogs } from './setup-files.js'
import { sideFileGroups } from './side-files.js'
import { targetOf } from './target.js'

export interface MergeOptions extends DestinationOptions {
  /** When both copies of a session have turns of their own. The default keeps the local one. */
  onConflict?: OnConflict
  /** Also restore the set-up, which can run code. A different file is replaced only if `onConflict` says so. */
  setup?: boolean
}

export async function planRestore(
  chosen: Source,
  state: Root,
  options: MergeOptions,
  job: Job,
): Promise<{ plan: Plan; sessions: SessionOutcome[]; setup: RestoredSetup | null }> {
  const source = await inEncodingOf(state, chosen, options, job)
  const { location } = source
  const { path: root } = state
  await learnFacts(source, job)
  const target = targetOf(state)
  const locals = new Map<string, LocalCopy | undefined>()
  for (const { id } of source.sessions) locals.set(id, await localCopyOf(target, id))

  const destinations = new Destinations(source, target, options)
  for (const { from } of destinations.unused) job.notes.push(msg('restore.unused-map', { from }))
  await destinations.place(source.sessions.filter(({ id }) => !locals.get(id)?.place))

  const mender = dshOfHome(state) === '0.2' ? new ArrivalMender(root, source.sessions, job) : undefined
  const draft = new Draft(target, job, mender)
  const planner = new SessionPlanner(source, draft, destinations, options.onConflict ?? 'keep', job)
  const sessions: SessionOutcome[] = []
  const comparedBytes = ({ id, size }: Session): number => (locals.get(id) ? size : 0)
  job.begin('Comparing', sum(source.sessions, comparedBytes))
  for (const session of inDisplayOrder(source)) {
    sessions.push(await planner.plan(session, locals.get(session.id)))
    await job.advance(comparedBytes(session))
  }

  await draft.addFigures(job)
  mender?.finish()
  reportLogs(source, job)
  noteTornTails(source, job)
  noteWhatTravels(source, sessions, job)
  const restored = new Set(
    sessions.filter(({ action }) => action !== 'skip' && action !== 'conflict').map(({ id }) => id),
  )
  const replaces = options.onConflict === 'replace'
  const home = options.setup ? await planSetup({ source, target, destinations, replaces }, job) : undefined
  draft.emptyWorkspaces.push(...(home?.homes ?? []))
  reportPlaces({ source, state, destinations, options, outcomes: sessions, arriving: home?.arriving }, job)
  const groups = [
    ...(home?.groups ?? []),
    ...(await attachmentGroups(source, root, restored, job)),
    ...(await strayGroups(source, root, job)),
    ...draft.groups(withLostTitles(source, target, destinations, job)),
    ...(await sideFileGroups(source, root, sessions, replaces, job)),
  ]
  const summary = msg('restore.summary', {
    count: sessions.filter(({ action }) => !['keep', 'conflict', 'skip'].includes(action)).length,
    location,
  })
  return {
    plan: {
      kind: 'restore',
      summary: home ? msg('setup.summary', { sessions: summary }) : summary,
      groups,
      folders: destinations.toMake,
      confirm: async () => source.checkUnread?.(job),
    },
    sessions,
    setup: home?.setup ?? null,
  }
}

/** A root with no log yet goes by DSH's settings, with those that arrive. */
async function inEncodingOf(state: Root, source: Source, options: MergeOptions, job: Job): Promise<Source> {
  const isEmpty = state.logs.length === 0
  const arePlainSettingsArriving =
    isEmpty && options.setup && (await bringsPlainLogs(source, state.path, options.onConflict === 'replace'))
  const compressed = isEmpty ? !arePlainSettingsArriving && !isSetToPlainLogs(state.path) : state.compressed
  if (source.sessions.length > 0 && compressed !== source.compressed)
    job.notes.push(msg(compressed ? 'tree.compressed' : 'tree.made-plain'))
  return inEncoding(source, compressed, job)
}

/** Workspaces list the sessions in the order in which they arrive. */
function inDisplayOrder({ workspaces, sessions }: Source): Session[] {
  const byId = new Map(sessions.map((session) => [session.id, session]))
  const listed = workspaces.flatMap(({ sessionIds }) => sessionIds.flatMap((id) => byId.get(id) ?? []))
  return unique([...listed, ...sessions.toSorted((a, b) => b.header.createdAt - a.header.createdAt)])
}

function noteWhatTravels(source: Source, outcomes: SessionOutcome[], job: Job): void {
  const ids = new Set(outcomes.filter(({ action }) => action === 'add').map(({ id }) => id))
  const added = source.sessions.filter(({ id }) => ids.has(id))
  const unsandboxed = added.filter(({ top }) => top.knownFacts?.sandboxMode === 'danger-full-access')
  if (unsandboxed.length > 0) job.notes.push(msg('restore.full-access', { count: unsandboxed.length }))
}
