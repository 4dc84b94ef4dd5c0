import type { Plan } from '../../changes/plan.js'
import type { RootState } from '../../dsh/root-state.js'
import { isCompressedRoot } from '../../dsh/rules.js'
import { type Catalog, headerOf, type SessionEntry } from '../../sources/catalog.js'
import { reportLogs } from '../../sources/problems.js'
import type { StoredSource } from '../../sources/source.js'
import { sum, unique } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { count } from '../../system/words.js'
import { type DestinationOptions, Destinations } from './destinations.js'
import { Draft, type SessionOutcome } from './draft.js'
import { type LocalCopy, localCopyOf } from './local-copy.js'
import type { OnConflict } from './merge-session.js'
import { attachmentGroups, strayGroups } from './plan-files.js'
import { SessionPlanner } from './plan-sessions.js'
import { targetOf } from './target.js'

export interface MergeOptions extends DestinationOptions {
  /** When both copies of a session have turns of their own. The default keeps the local one. */
  onConflict?: OnConflict
}

export async function planRestore(
  source: StoredSource,
  state: RootState,
  options: MergeOptions,
  job: Job,
): Promise<{ plan: Plan; sessions: SessionOutcome[] }> {
  const { catalog, location } = source
  const { root } = state
  refuseMixedEncoding(source, state)
  const target = targetOf(state)
  const locals = new Map<string, LocalCopy | undefined>()
  for (const { id } of catalog.sessions) locals.set(id, await localCopyOf(target, id))

  const destinations = new Destinations(catalog, target, options)
  for (const { from } of destinations.unused) job.notes.push(`--map ${from} applies to none of these sessions.`)
  await destinations.place(catalog.sessions.filter(({ id }) => !locals.get(id)?.place))

  const draft = new Draft(target, job)
  const planner = new SessionPlanner(source, draft, destinations, options.onConflict ?? 'keep', job)
  const sessions: SessionOutcome[] = []
  const comparedBytes = ({ id, logs }: SessionEntry): number => (locals.get(id) ? sum(logs, ({ size }) => size) : 0)
  job.begin('Comparing', sum(catalog.sessions, comparedBytes))
  for (const session of inDisplayOrder(catalog)) {
    sessions.push(await planner.plan(session, locals.get(session.id)))
    await job.advance(comparedBytes(session))
  }

  await draft.addFigures(job)
  reportLogs(source, job)
  noteWhatTravels(source, sessions, job)
  const restored = new Set(
    sessions.filter(({ action }) => action !== 'skip' && action !== 'conflict').map(({ id }) => id),
  )
  const groups = [
    ...(await attachmentGroups(source, root, restored, job)),
    ...(await strayGroups(source, root, job)),
    ...draft.groups(),
  ]
  const summary = `${count(sessions.filter(({ action }) => !['keep', 'conflict', 'skip'].includes(action)).length, 'session')} from ${location}`
  return {
    plan: {
      kind: 'restore',
      summary,
      groups,
      folders: destinations.toMake,
      confirm: async () => source.checkUnread?.(job),
    },
    sessions,
  }
}

function refuseMixedEncoding({ catalog, location }: StoredSource, { root, logs }: RootState): void {
  if (logs.length === 0 || catalog.sessions.length === 0 || isCompressedRoot(root, logs) === catalog.compressed) return
  const [theirs, ours] = catalog.compressed ? ['compressed', 'plain'] : ['plain', 'compressed']
  const message = `${location} holds ${theirs} logs and ${root} holds ${ours} ones. DSH does not start on a root with both.`
  throw new PackError('mixed-encoding', message, 'Restore into another root with --root.')
}

/** Workspaces list the sessions in the order in which they arrive. */
function inDisplayOrder({ workspaces, sessions }: Catalog): SessionEntry[] {
  const byId = new Map(sessions.map((session) => [session.id, session]))
  const listed = workspaces.flatMap(({ sessionIds }) => sessionIds.flatMap((id) => byId.get(id) ?? []))
  return unique([...listed, ...sessions.toSorted((a, b) => headerOf(b).createdAt - headerOf(a).createdAt)])
}

function noteWhatTravels(source: StoredSource, outcomes: SessionOutcome[], job: Job): void {
  const ids = new Set(outcomes.filter(({ action }) => action === 'add').map(({ id }) => id))
  const added = source.catalog.sessions.filter(({ id }) => ids.has(id))
  const unsandboxed = added.filter(
    ({ logs }) => source.factsOf(logs.at(-1)!.file)?.sandboxMode === 'danger-full-access',
  )
  if (unsandboxed.length > 0)
    job.notes.push(
      `The permission mode travels in the log: ${count(unsandboxed.length, 'session')} will resume with danger-full-access.`,
    )
  const presets = unique(added.flatMap((session) => headerOf(session).agentPreset ?? [])).filter(
    (name) => name !== 'standard',
  )
  if (presets.length > 0)
    job.notes.push(`Some sessions resume only if this DSH has their agent preset: ${presets.join(', ')}.`)
  if (!source.catalog.compressed && added.length > 0)
    job.notes.push(
      'These logs are plain, so DSH must be set to `compression: none` here, as it was where they come from.',
    )
}
