// Sync is restore's merge from each other machine's newest snapshot, as one change, and then a backup.
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { ChangeOptions, LiveOptions } from '../../changes/change-root.js'
import { hasRemovals } from '../../changes/removals.js'
import { refuseWrongLevel, resolveRoot } from '../../dsh/layout.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { refuseRunningDsh } from '../../dsh/runtime/running.js'
import { readRegistry } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import type { Origin } from '../../sources/repository/format/origin.js'
import { resolveLocation } from '../../sources/repository/stores/open-store.js'
import { textChecksum } from '../../system/checksum.js'
import { hasCode, PackError } from '../../system/errors.js'
import { Job, type Problem, type Report, runJob } from '../../system/job.js'
import { type DestinationOptions, openForBackup } from '../backup/destination.js'
import { type Retention, retentionFlags } from '../backup/prune/retention.js'
import type { DestinationOptions as FolderOptions } from '../restore/destinations.js'
import { type Memory, openMemory, saveSettled } from './memory.js'
import { ownSnapshotsToMerge, recordMade, recordUnmerged } from './own-snapshots.js'
import type { PeerPlace } from './peer.js'
import { type Places, placesOf } from './places.js'
import { arrivalsOf, type SyncResult } from './result.js'
import { printRoot, type RootPrint } from './root-print.js'
import type { TakenIn } from './take-in.js'
import { canSendMore, UNSENT } from './unsent.js'

const POLL_MS = 2000
/** What the next look at the repository finds again, if it still holds. */
const PASSING = ['waiting', 'not-arrived', 'conflict', 'skipped', ...UNSENT]
/** Something of another machine could not be read. */
const NOT_TAKEN = ['not-arrived', 'unknown-format']

export interface SyncOptions extends ChangeOptions, FolderOptions, Omit<DestinationOptions, 'repository'>, Retention {
  /** A folder or `rclone:REMOTE:PATH`. The default is the one that this root was last synced with. */
  repository?: string
  /** If DSH is running, sync again when it has quit. */
  wait?: boolean
}

type Outcome = Omit<SyncResult, keyof Report>

interface Run {
  root: string
  repository: string
  options: SyncOptions & LiveOptions
  memory: Memory
  saveMemory: () => Promise<void>
  places: Places
}

/** Takes the other machines' work from a repository, and puts this machine's there. */
export function sync(options: SyncOptions = {}): Promise<SyncResult> {
  return runJob(options, (job) => syncRoot(options, job))
}

export async function syncRoot(options: SyncOptions & LiveOptions, job: Job): Promise<Outcome> {
  const root = resolveRoot(options.root)
  noteOtherHomes(options, job)
  refuseWrongLevel(root)
  const { memory, saveMemory } = openMemory(root, job)
  const typed = options.repository ?? memory.repository
  if (typed === undefined) throw new PackError('usage', msg('sync.which-repository', { root }))
  const repository = resolveLocation(typed)
  const run = { root, repository, options, memory, saveMemory, places: placesOf(options, memory) }

  const mustWait = options.wait && !options.dryRun && !options.force && (await isDshRunning(root))
  const outcome = await syncOnce(run, job)
  if (!mustWait) return outcome

  job.begin(msg('sync.phase-waiting'), 0)
  while (await isDshRunning(root)) await sleep(POLL_MS, undefined, { signal: job.signal })
  dropProblems(job, ({ code }) => PASSING.includes(code))
  const last = await syncOnce(run, job)
  return { ...last, backup: last.backup ?? outcome.backup }
}

async function isDshRunning(root: string): Promise<boolean> {
  try {
    await refuseRunningDsh(root)
    return false
  } catch (error) {
    if (hasCode(error, 'dsh-running')) return true
    throw error
  }
}

function hasProblem({ problems }: Job, codes: string[]): boolean {
  return problems.some(({ code }) => codes.includes(code))
}

function dropProblems({ problems }: Job, isDropped: (problem: Problem) => boolean): void {
  const kept = problems.filter((problem) => !isDropped(problem))
  problems.length = 0
  for (const problem of kept) problems.push(problem)
}

/** Changes with the root, with any file of these folders of the repository, and with the retention policy. */
function tokenOf({ options }: Run, print: RootPrint, origins: Origin[]): string {
  const listings = origins.map(({ location, files }) => JSON.stringify([location, [...files].map(String).sort()]))
  return textChecksum(JSON.stringify([print.whole, listings, retentionFlags(options)]))
}

async function syncOnce(run: Run, job: Job): Promise<Outcome> {
  const { root, repository: location, options, memory, saveMemory, places } = run
  const { dryRun = false } = options
  // The backup says again whatever there is to say about the repository, and is what makes it.
  const quiet = new Job({ signal: job.signal })
  const { origin: own, repository } = await openForBackup(
    root,
    { ...options, repository: location, dryRun: true },
    quiet,
  )
  const others = repository.originNames.filter((name) => name !== own.name).map((name) => repository.originFor(name))
  const origins = [own, ...others]
  for (const origin of origins) origin.useCache()
  const listings = repository.exists ? origins.map((origin) => origin.refresh()) : []
  const [before] = await Promise.all([printRoot(root, job), Promise.all(listings)])
  if (!repository.exists && before.sessions.size === 0)
    throw new PackError('not-a-source', msg('sync.nothing-anywhere', { location, root }))

  const about = { root, dryRun, repository: location, origin: own.name, machines: others.map(({ name }) => name) }
  const isAsBefore = location === memory.repository && places.typed.length === 0
  const isIdle = isAsBefore && memory.idle === tokenOf(run, before, origins)
  if (isIdle && !(await canSendMore(root, memory.damage ?? [], job))) {
    job.problems.push(...(memory.damage ?? []))
    return { ...about, ...arrivalsOf(undefined), change: null, waiting: false, backup: null }
  }

  const ownToMerge = ownSnapshotsToMerge(root, own)
  const peers = [...ownToMerge.map((upTo) => ({ origin: own, upTo })), ...others.map((origin) => ({ origin }))]
  const taken = await takeFrom(peers, run, job)
  const after = await printRoot(root, job)
  const isApplied = taken !== undefined && !taken.isWaiting && !hasProblem(job, ['session-open'])
  const isComplete = isApplied && leavesNothing(taken, job)
  // A first backup that is cut off goes on next time. Another repository takes over only once it has worked.
  memory.repository ??= location
  memory.idle = undefined
  if (!dryRun) await saveMemory()
  if (!dryRun && isApplied) await saveSettled(root, taken.incoming.settled(after), job)
  // The snapshot that is made next would hide them.
  const exhausted = isApplied && !hasProblem(job, ['not-arrived']) ? taken.incoming.exhausted : []
  const unmerged = ownToMerge.map(({ id }) => id).filter((id) => !exhausted.includes(id))
  if (!dryRun) await recordUnmerged(root, own, unmerged)

  const hasAnything = after.sessions.size > 0 || hasRemovals(root)
  const hasNews = memory.published !== tokenOf(run, after, [own]) || (await canSendMore(root, memory.damage ?? [], job))
  const ofMerge = new Set(job.problems)
  const backup = hasAnything && hasNews ? await publish(run, own, job) : null
  if (!hasAnything) memory.damage = []
  if (!backup) job.problems.push(...(memory.damage ?? []))
  if (backup?.snapshot) {
    await own.refresh()
    await recordMade(root, backup.snapshot)
    memory.published = tokenOf(run, after, [own])
    memory.damage = job.problems.filter((problem) => UNSENT.includes(problem.code) && !ofMerge.has(problem))
  }
  if (isComplete) memory.idle = tokenOf(run, after, origins)
  memory.repository = location
  if (!dryRun) await saveMemory()

  const arrivals = arrivalsOf(taken?.incoming)
  for (const { from, sessions } of arrivals.unplaced) job.notes.push(msg('sync.unplaced', { from, sessions }))
  if (taken?.isWaiting) reportWaiting(run, job)
  return { ...about, ...arrivals, change: taken?.change ?? null, waiting: taken?.isWaiting ?? false, backup }
}

/** A running DSH may have changed its registry since it was looked at. That is for the next sync to pass on. */
function leavesNothing({ incoming }: TakenIn, job: Job): boolean {
  const { isPartial, registry, draft } = incoming
  const { value: now = registry } = readRegistry(draft.target.state.path)
  return !isPartial && isDeepStrictEqual(now, registry) && !hasProblem(job, NOT_TAKEN)
}

/** Undefined if nothing can be merged into the root now. This machine's work is still backed up then. */
async function takeFrom(from: PeerPlace[], run: Run, job: Job): Promise<TakenIn | undefined> {
  const { root, repository, options, places } = run
  // A sync with nothing to do loads none of the merge or the backup.
  const { withPeers } = await import('./peer.js')
  const { takeIn } = await import('./take-in.js')
  const { dryRun, force, dsh } = options
  try {
    const taken = await withPeers(from, job, (peers) =>
      takeIn({ root, repository, peers, places, dsh, dryRun, force }, job),
    )
    if (!taken) job.problems.push({ code: 'waiting', message: msg('sync.unfinished', { root }) })
    return taken
  } catch (error) {
    if (!dsh && !hasCode(error, 'bad-storage')) throw error
    job.survive(error, msg('sync.nothing-taken'))
    return undefined
  }
}

async function publish({ options, repository }: Run, own: Origin, job: Job): Promise<Outcome['backup']> {
  const { backUp } = await import('../backup/backup.js')
  const backup = await backUp({ ...options, repository, origin: own.name }, job)
  const vanished = new Set(job.problems.filter(({ code }) => code === 'vanished').map(({ session }) => session))
  dropProblems(job, ({ code, session }) => code === 'source-gone' && vanished.has(session))
  return backup
}

/** For a nightly job it is the usual thing, and no failure. */
function reportWaiting({ options, root }: Run, job: Job): void {
  const message = msg('sync.waiting', { root })
  if (options.unattended) job.notes.push(message)
  else job.problems.push({ code: 'waiting', message })
}
