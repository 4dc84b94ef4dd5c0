import type { Group, Plan } from '../../changes/plan.js'
import { dshOfHome } from '../../dsh/home-version.js'
import type { Log } from '../../dsh/log/log.js'
import type { Root } from '../../dsh/root.js'
import { isSetToPlainLogs } from '../../dsh/rules.js'
import { msg } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import { learnFacts } from '../../sources/describe.js'
import { inEncoding } from '../../sources/encoding.js'
import { noteTornTails, reportLogs } from '../../sources/problems.js'
import { logsOf, type Source } from '../../sources/source.js'
import { sum, unique } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { adoptSubagents } from './adopt-subagents.js'
import { type DestinationOptions, Destinations } from './destinations.js'
import { Draft, type SessionOutcome } from './draft.js'
import { withLostTitles } from './lost-titles.js'
import { ArrivalMender } from './mend-arrivals.js'
import { attachmentGroups, strayGroups } from './plan-files.js'
import { type ConflictOptions, type MergeRules, SessionPlanner } from './plan-sessions.js'
import { planSetup, type RestoredSetup } from './plan-setup.js'
import { reportPlaces } from './report-places.js'
import { reportRefusedBy01 } from './report-refused.js'
import { bringsPlainLogs } from './setup-files.js'
import { sideFileGroups } from './side-files.js'
import { targetOf } from './target.js'

export interface MergeOptions extends DestinationOptions, ConflictOptions {
  /** Also restore the set-up, which can run code. A different file is replaced only if `onConflict` says so. */
  setup?: boolean
}

/** What one source adds to a draft. */
export interface Merged {
  sessions: SessionOutcome[]
  /** The sessions that have work here which the source lacks. */
  aheadHere: Set<string>
  /** Attachments and files to set aside. They go before the draft's groups. */
  files: Group[]
  /** The files beside logs. They go after. */
  sideFiles: Group[]
}

export async function planRestore(
  chosen: Source,
  state: Root,
  options: MergeOptions,
  job: Job,
): Promise<{ plan: Plan; sessions: SessionOutcome[]; setup: RestoredSetup | null }> {
  const source = await inEncodingOf(state, chosen, options, job)
  const { location } = source
  await learnFacts(source, job)
  const draft = new Draft(targetOf(state), job)
  const destinations = new Destinations(source, draft.target, options)
  for (const { from } of destinations.unused) job.notes.push(msg('restore.unused-map', { from }))
  destinations.refuse(await destinations.place(await withoutPlace(draft, source.sessions)))

  const { sessions, files, sideFiles } = await mergeSource(draft, source, destinations, options, job)
  await adoptSubagents(draft)
  await draft.addFigures(job)
  const { target } = draft
  const replaces = options.onConflict === 'replace'
  const home = options.setup ? await planSetup({ source, target, destinations, replaces }, job) : undefined
  draft.emptyWorkspaces.push(...(home?.homes ?? []))
  reportPlaces({ source, state, destinations, options, outcomes: sessions, arriving: home?.arriving }, job)
  const registry = withLostTitles(source, target, destinations, job)
  const summary = msg('restore.summary', { count: sessions.filter(isChanged).length, location })
  return {
    plan: {
      kind: 'restore',
      summary: home ? msg('setup.summary', { sessions: summary }) : summary,
      groups: [...(home?.groups ?? []), ...files, ...draft.groups(registry), ...sideFiles],
      folders: destinations.toMake,
      confirm: async () => source.checkUnread?.(job),
    },
    sessions,
    setup: home?.setup ?? null,
  }
}

function isChanged({ action }: SessionOutcome): boolean {
  return !['keep', 'conflict', 'skip'].includes(action)
}

function logsOfChanged(source: Source, outcomes: SessionOutcome[]): Log[] {
  const changed = new Set(outcomes.filter(isChanged).map(({ id }) => id))
  return logsOf(source).filter(({ header }) => changed.has(header.id))
}

/** The sessions whose folder here has yet to be found. */
export async function withoutPlace(draft: Draft, sessions: Session[]): Promise<Session[]> {
  const unplaced: Session[] = []
  for (const session of sessions) if (!(await draft.copyOf(session.id))?.place) unplaced.push(session)
  return unplaced
}

/** The one merge. The source's facts must be known, and its folders placed. */
export async function mergeSource(
  draft: Draft,
  source: Source,
  destinations: Destinations,
  rules: MergeRules,
  job: Job,
): Promise<Merged> {
  const { state } = draft.target
  const { path: root } = state
  const dsh = dshOfHome(state)
  draft.mender = dsh === '0.2' ? new ArrivalMender(root, source.sessions, job) : undefined
  const planner = new SessionPlanner(source, draft, destinations, rules, job)
  const sessions: SessionOutcome[] = []
  const comparedBytes = ({ id, size }: Session): number => (draft.target.sessions.has(id) ? size : 0)
  job.begin('Comparing', sum(source.sessions, comparedBytes))
  for (const session of inDisplayOrder(source)) {
    sessions.push(await planner.plan(session))
    await job.advance(comparedBytes(session))
  }

  draft.mender?.finish()
  draft.mender = undefined
  if (dsh === '0.1') await reportRefusedBy01(root, logsOfChanged(source, sessions), job)
  reportLogs(source, job)
  noteTornTails(source, job)
  noteWhatTravels(source, sessions, job)
  const restored = new Set(
    sessions.filter(({ action }) => action !== 'skip' && action !== 'conflict').map(({ id }) => id),
  )
  return {
    sessions,
    aheadHere: planner.aheadHere,
    files: [...(await attachmentGroups(source, root, restored, job)), ...(await strayGroups(source, root, job))],
    sideFiles: await sideFileGroups(source, draft.target, sessions, rules.onConflict === 'replace', job),
  }
}

/** A root with no log yet goes by DSH's settings, with those that arrive. */
export async function inEncodingOf(state: Root, source: Source, options: MergeOptions, job: Job): Promise<Source> {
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
