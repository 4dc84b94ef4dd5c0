import { type ChangeOptions, type ChangeResult, changeRoot } from '../../changes/change-root.js'
import { type Group, type Plan, stampOf } from '../../changes/plan.js'
import { cacheGroups, registryGroups, withoutRecords } from '../../changes/storage-steps.js'
import { takeInventory } from '../../dsh/inventory.js'
import { inRoot, requireRoot, resolveRoot } from '../../dsh/layout.js'
import { parentOf } from '../../dsh/log/header.js'
import type { Root } from '../../dsh/root.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { delist } from '../../dsh/storage/registry-edit.js'
import { msg, type Text } from '../../messages/message.js'
import { familiesOf } from '../../session/group.js'
import { describeSessions, type SessionInfo } from '../../sources/describe.js'
import { chooseToChange } from '../../sources/root/open-root.js'
import { isFiltered, type Selection } from '../../sources/select.js'
import type { Source } from '../../sources/source.js'
import { hasCode, PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { targetOf } from '../restore/target.js'
import { coldStorageFor, type ColdStorageOptions, withoutUnrestorable } from './cold-storage.js'
import { planRemoval } from './plan-removal.js'

export interface RemoveOptions extends ChangeOptions, ColdStorageOptions {
  selection: Selection
}

export interface RemoveResult extends ChangeResult, Report {
  sessions: SessionInfo[]
  /** How many attachments went with them. */
  attachments: number
  /** Bytes of the logs, the files beside them and those attachments. */
  size: number
  /** The archive or the repository that holds them. Null if the history does. */
  into: string | null
  /** The repository's snapshot that holds them. */
  snapshot: string | null
  /** The command that brings them back. Null if nothing was changed. */
  restoreCommand: string | null
}

type Outcome = Omit<RemoveResult, keyof ChangeResult | keyof Report>

const NOTHING: Outcome = { sessions: [], attachments: 0, size: 0, into: null, snapshot: null, restoreCommand: null }

/** Takes sessions out of a root, with their subagents: into the history or, with `into`, into cold storage. */
export function removeSessions(options: RemoveOptions): Promise<RemoveResult> {
  return runJob(options, async (job) => {
    const { selection = {}, dryRun } = options
    if (!selection.all && !isFiltered(selection)) throw new PackError('usage', msg('remove.say-which'))
    const root = resolveRoot(options.root)
    requireRoot(root)
    noteOtherHomes(options, job)
    const storage = await coldStorageFor(root, options, job)

    return changeRoot<Outcome>(root, options, job, async (state, recovered) => {
      const wasFinished = recovered.some(({ kind, isDone }) => kind === 'remove' && isDone)
      const found = await choose(state, selection, job).catch((error: unknown) => {
        if (wasFinished && !storage && hasCode(error, 'no-match', 'no-root')) return undefined
        throw error
      })
      if (!found) return { plan: { kind: 'remove', summary: '', groups: [] }, outcome: NOTHING }

      const chosen = storage ? await withoutUnrestorable(found, root, job) : found
      const terms = { keptIn: storage?.location, besideLogs: chosen.files }
      const removal = await planRemoval(state, chosen.sessions, terms, job)
      const sessions = describeSessions(chosen)
      const copy = dryRun ? undefined : await storage?.store(chosen, removal)
      const plan: Plan = {
        kind: 'remove',
        summary: summaryOf(sessions, storage?.location),
        groups: [...removal.groups, ...listGroups(state, removal.ids)],
        restoreWith: copy?.restoreWith,
        confirm: () => expectSameFiles(state, job),
      }
      const words = copy ? ['restore', ...copy.restoreWith] : ['undo']
      const outcome: Outcome = {
        sessions,
        attachments: removal.attachments.length,
        size: removal.size,
        into: storage?.location ?? null,
        snapshot: copy?.snapshot ?? null,
        restoreCommand: dryRun ? null : commandFor(root, ...words),
      }
      return { plan, outcome }
    })
  })
}

async function choose(state: Root, selection: Selection, job: Job): Promise<Source> {
  const { sessions: present } = targetOf(state)
  const chosen = await chooseToChange(state, selection, job)
  // A second copy would show in the removed one's place, and undo could not put back a file that stops DSH.
  const [stray] = chosen.strays
  if (stray) {
    const values = { session: stray.session, path: inRoot(state.path, stray.path), reason: stray.cause }
    throw new PackError('unsafe-plan', msg('remove.has-stray', values))
  }
  for (const { head } of familiesOf(chosen.sessions)) {
    const parent = parentOf(head.header)
    if (parent !== undefined && present.has(parent))
      throw new PackError('usage', msg('remove.subagent-alone', { session: head.id, parent }))
  }
  return chosen
}

function listGroups(state: Root, ids: Set<string>): Group[] {
  const { value: registry } = state.registry
  return [
    ...(registry ? registryGroups(state, delist(registry, ids)) : []),
    ...cacheGroups(state, new Map(), withoutRecords(state, ids)),
  ]
}

function summaryOf({ length: count }: SessionInfo[], into: string | undefined): Text {
  return into === undefined ? msg('common.sessions', { count }) : msg('remove.summary-into', { count, into })
}

/** A log that is new or has grown may be a generation or a subagent that the plan missed, or may need an attachment. */
async function expectSameFiles(state: Root, job: Job): Promise<void> {
  const stamps = new Map(state.logs.map(({ path, stats }) => [path, stampOf(stats)]))
  const knownOthers = new Set(state.others)
  const { logs, others } = await takeInventory(state.path, job)
  const changedLog = logs.find(({ path, stats }) => stamps.get(path) !== stampOf(stats))
  const changed = changedLog?.path ?? others.find((path) => !knownOthers.has(path))
  if (changed === undefined) return
  throw new PackError('root-changed', msg('changes.changed-meanwhile', { path: inRoot(state.path, changed) }))
}
