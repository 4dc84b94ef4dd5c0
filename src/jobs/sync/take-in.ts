// The half of a sync that changes the root.
import { type ChangeOptions, changeRoot, type LiveOptions } from '../../changes/change-root.js'
import { hasUnfinishedChange } from '../../changes/history.js'
import type { Plan } from '../../changes/plan.js'
import { withRootLock } from '../../changes/root-lock.js'
import { withoutRecords } from '../../changes/storage-steps.js'
import type { AttachmentRef } from '../../dsh/attachments.js'
import { refuseSqliteRoot } from '../../dsh/layout.js'
import { endsInTurn } from '../../dsh/log/work-marks.js'
import { readRoot, type Root } from '../../dsh/root.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { actualIds } from '../../dsh/storage/registry-diff.js'
import { readRegistry } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import { flatten } from '../../system/collections.js'
import { hasCode } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { planRemoval } from '../remove/plan-removal.js'
import { targetOf } from '../restore/target.js'
import { type Incoming, type IncomingTask, planIncoming } from './incoming.js'
import { observe } from './observe.js'
import type { Peer } from './peer.js'
import { saveSeen, seenGroups } from './seen.js'

export interface TakeInTask extends Omit<IncomingTask, 'isOpen'>, Pick<ChangeOptions, 'dryRun' | 'force'>, LiveOptions {
  root: string
  repository: string
}

export interface TakenIn {
  incoming: Incoming
  /** Its number in the history. */
  change: number | null
  /** DSH is running, so none of `incoming` was applied. */
  isWaiting: boolean
}

export function bringsAnything({ draft, removed, files }: Incoming): boolean {
  return draft.staged.size + draft.marks.size + draft.titles.size + removed.length + files.length > 0
}

/** Undefined if DSH is running on a root that an interrupted change has left half changed. */
export async function takeIn(task: TakeInTask, job: Job): Promise<TakenIn | undefined> {
  try {
    const { incoming, change } = await changeRoot(task.root, task, job, async (state) => {
      const incoming = await look(state, task, job)
      return { plan: await planOf(incoming, task, job), outcome: { incoming } }
    })
    if (task.dsh && change !== null) await followWorkspaceIds(task.root, incoming)
    return { incoming, change, isWaiting: false }
  } catch (error) {
    if (!hasCode(error, 'dsh-running')) throw error
    return besideDsh(task, job)
  }
}

/** The ledger knows a workspace by its id, and DSH has chosen its own for each that it made. */
async function followWorkspaceIds(root: string, { registry, seen }: Incoming): Promise<void> {
  const idOf = actualIds(registry, readRegistry(root).value ?? registry)
  seen.ledger.names = new Map([...seen.ledger.names].map(([id, name]) => [idOf(id), name]))
  await saveSeen(root, seen)
}

function besideDsh(task: TakeInTask, job: Job): Promise<TakenIn | undefined> {
  const { root } = task
  refuseSqliteRoot(root)
  return withRootLock(root, async () => {
    if (hasUnfinishedChange(root)) return undefined
    const notesBefore = job.notes.length
    const incoming = await look(await readRoot(root, job), task, job)
    const isWaiting = bringsAnything(incoming)
    if (isWaiting) {
      // They tell of changes that have not been made.
      job.notes.splice(notesBefore)
    } else {
      await saveSeen(root, incoming.seen)
    }
    return { incoming, change: null, isWaiting }
  })
}

/** What the user did here is recorded first, so that it travels even if nothing can be taken in. */
async function look(state: Root, task: TakeInTask, job: Job): Promise<Incoming> {
  const { root, peers, places, dsh, dryRun } = task
  const target = targetOf(state)
  const { seen, newlyVanished } = observe(target)
  if (!dryRun) await saveSeen(root, seen)
  for (const session of newlyVanished) reportVanished(session, root, peers, job)
  const open = new Set(await dsh?.openSessions())
  return planIncoming(target, seen, { peers, places, isOpen: (id) => open.has(id) }, job)
}

/** One that no other machine has is left to the backup, which names the snapshot that keeps it. */
function reportVanished(session: string, root: string, peers: Peer[], job: Job): void {
  const { origin } = peers.find(({ snapshot }) => snapshot.records.sessions.has(session)) ?? {}
  if (!origin) return
  const restore = commandFor(root, 'restore', origin.store.location, session, '--origin', origin.name)
  const message = msg('sync.vanished', { session, machine: origin.name, restore, remove: `dsh-pack remove ${session}` })
  job.problems.push({ code: 'vanished', session, message })
}

async function planOf(incoming: Incoming, { root, repository, dryRun }: TakeInTask, job: Job): Promise<Plan> {
  const { draft, files, sideFiles, folders, removed, records, registry, seen, sessions } = incoming
  const { state } = draft.target
  const arrivingLogs = flatten(draft.staged.values(), ({ written }) => written)
  const stillUsed: AttachmentRef[] = []
  for (const log of removed.length > 0 ? arrivingLogs : []) stillUsed.push(...(await log.facts()).attachments)
  // A record does not tell how far an unfinished turn had got, so this copy may be the only one with the rest of it.
  const keptElsewhere = [...records.values()].every(({ work }) => work.every(({ turns }) => !endsInTurn(turns)))
  const removal =
    removed.length > 0 ? await planRemoval(state, removed, { records, stillUsed, keptElsewhere }, job) : undefined

  const groups = [
    ...files,
    ...(removal?.groups ?? []),
    ...draft.groups(registry, removal && withoutRecords(state, removal.ids)),
    ...sideFiles,
  ]
  // An entry in the history that changes nothing for the user would only stand in the way of `undo`.
  if (groups.length > 0) groups.push(...seenGroups(root, seen))
  else if (!dryRun) await saveSeen(root, seen)
  const summary = msg('restore.summary', { count: sessions.length + removed.length, location: repository })
  return { kind: 'sync', summary, groups, folders }
}
