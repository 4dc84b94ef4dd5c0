import { requireRoot, resolveRoot, type RootOptions } from '../dsh/layout.js'
import { commandFor } from '../dsh/runtime/command-line.js'
import { msg } from '../messages/message.js'
import { unique } from '../system/collections.js'
import { PackError } from '../system/errors.js'
import { type Report, runJob } from '../system/job.js'
import { type ChangeOptions, type ChangeResult, changeRoot } from './change-root.js'
import { readHistory, showEntry, type ShownHistoryEntry } from './history-bound.js'
import { deleteEntry, noteUnfinishedChange } from './history.js'
import { readJournal } from './journal.js'
import { planUndo } from './plan-undo.js'
import { withRootLock } from './root-lock.js'
import { changeThatNeeds } from './saved-files.js'

export interface UndoResult extends ChangeResult, Report {
  /** Null if all that was left to do was to deal with an interrupted change. */
  undone: ShownHistoryEntry | null
  sessions: string[]
}

/** Takes back the last restore, move, removal or repair that has not been taken back. */
export function undo(options: ChangeOptions = {}): Promise<UndoResult> {
  return runJob(options, (job) => {
    const root = resolveRoot(options.root)
    requireRoot(root)
    return changeRoot<Pick<UndoResult, 'undone' | 'sessions'>>(root, options, job, async (state, recovered) => {
      const finishedUndo = recovered.some(({ kind, isDone }) => kind === 'undo' && isDone)
      const rolledBackChange = recovered.some(({ kind, isDone }) => kind !== 'undo' && !isDone)
      // Either has already taken one change back.
      if (finishedUndo || rolledBackChange)
        return { plan: { kind: 'undo', summary: '', groups: [] }, outcome: { undone: null, sessions: [] } }
      const undone = readHistory(root).find(({ undoable, restoreCommand }) => undoable || restoreCommand)
      if (!undone) throw new PackError('nothing-to-undo', msg('changes.nothing-to-undo', { root }))
      if (undone.restoreCommand) {
        const clear = commandFor(root, 'undo', '--clear', String(undone.id))
        throw new PackError('nothing-to-undo', msg('remove.cannot-undo', { command: undone.restoreCommand, clear }))
      }
      const plan = await planUndo(state, readJournal(root, undone.id, 'done'), job)
      const sessions = unique(plan.groups.flatMap(({ session }) => session ?? []))
      return { plan, mayStopDsh: undone.kind === 'repair', outcome: { undone: showEntry(undone, job), sessions } }
    })
  })
}

export interface HistoryResult extends Report {
  /** Newest first. */
  changes: ShownHistoryEntry[]
}

export function listHistory(options: RootOptions = {}): Promise<HistoryResult> {
  return runJob(options, (job) => {
    const root = resolveRoot(options.root)
    requireRoot(root)
    noteUnfinishedChange(root, job)
    return { changes: readHistory(root).map((entry) => showEntry(entry, job)) }
  })
}

export interface ClearHistoryOptions extends RootOptions {
  /** One entry, whatever it holds. The default is every entry that holds no only copy of a turn. */
  id?: number
  dryRun?: boolean
}

/** Deletes saved bytes for good, and returns the entries that held them. */
export function clearHistory(options: ClearHistoryOptions = {}): Promise<HistoryResult & { dryRun: boolean }> {
  return runJob(options, (job) => {
    const { id, dryRun = false } = options
    if (id !== undefined && !Number.isInteger(id)) throw new PackError('usage', msg('changes.clear-takes-number'))
    const root = resolveRoot(options.root)
    requireRoot(root)
    const clear = async (): Promise<{ changes: ShownHistoryEntry[]; dryRun: boolean }> => {
      const history = readHistory(root)
      const changes = history.filter((entry) => (id === undefined ? entry.onlyCopyOf.length === 0 : entry.id === id))
      if (id !== undefined && changes.length === 0)
        throw new PackError('no-match', msg('changes.no-such-change', { root, id }))
      if (id !== undefined) await refuseIfNeeded(root, id)
      for (const kept of id === undefined ? history.filter(({ onlyCopyOf }) => onlyCopyOf.length > 0) : [])
        job.notes.push(
          msg('changes.kept', { id: kept.id, command: commandFor(root, 'undo', '--clear', String(kept.id)) }),
        )
      if (!dryRun) for (const entry of changes) deleteEntry(root, entry.id)
      return { changes: changes.map((entry) => showEntry(entry, job)), dryRun }
    }
    return dryRun ? clear() : withRootLock(root, clear)
  })
}

async function refuseIfNeeded(root: string, id: number): Promise<void> {
  const earlier = await changeThatNeeds(root, id)
  if (earlier === undefined) return
  const command = commandFor(root, 'undo', '--clear', String(earlier))
  throw new PackError('unsafe-plan', msg('changes.attachment-needed', { id, earlier, command }))
}
