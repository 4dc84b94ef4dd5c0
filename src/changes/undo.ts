import { commandFor } from '../dsh/runtime/command-line.js'
import { requireRoot, resolveRoot, type RootOptions } from '../dsh/layout.js'
import { unique } from '../system/collections.js'
import { PackError } from '../system/errors.js'
import { type Report, runJob } from '../system/job.js'
import { type ChangeOptions, type ChangeResult, changeRoot } from './change-root.js'
import { type HistoryEntry, readHistory } from './history-bound.js'
import { deleteEntry, noteUnfinishedChange } from './history.js'
import { readJournal } from './journal.js'
import { planUndo } from './plan-undo.js'
import { withRootLock } from './root-lock.js'

export interface UndoResult extends ChangeResult, Report {
  /** Null if all that was left to do was to deal with an interrupted change. */
  undone: HistoryEntry | null
  sessions: string[]
}

/** Takes back the last restore, move or repair that has not been taken back. */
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
      const undone = readHistory(root).find(({ undoable }) => undoable)
      if (!undone)
        throw new PackError(
          'nothing-to-undo',
          `There is no restore, move or repair of ${root} to undo.`,
          '`dsh-pack undo --list` shows the history.',
        )
      const plan = await planUndo(state, readJournal(root, undone.id, 'done'), job)
      const sessions = unique(plan.groups.flatMap(({ session }) => session ?? []))
      return { plan, mayStopDsh: undone.kind === 'repair', outcome: { undone, sessions } }
    })
  })
}

export interface HistoryResult extends Report {
  /** Newest first. */
  changes: HistoryEntry[]
}

export function listHistory(options: RootOptions = {}): Promise<HistoryResult> {
  return runJob(options, (job) => {
    const root = resolveRoot(options.root)
    requireRoot(root)
    noteUnfinishedChange(root, job)
    return { changes: readHistory(root) }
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
    if (id !== undefined && !Number.isInteger(id))
      throw new PackError('usage', '--clear takes the number of a change.', '`dsh-pack undo --list` shows them.')
    const root = resolveRoot(options.root)
    requireRoot(root)
    const clear = (): Promise<{ changes: HistoryEntry[]; dryRun: boolean }> => {
      const history = readHistory(root)
      const changes = history.filter((entry) => (id === undefined ? entry.onlyCopyOf.length === 0 : entry.id === id))
      if (id !== undefined && changes.length === 0)
        throw new PackError(
          'no-match',
          `The history of ${root} has no change ${id}.`,
          '`dsh-pack undo --list` shows it.',
        )
      for (const kept of id === undefined ? history.filter(({ onlyCopyOf }) => onlyCopyOf.length > 0) : [])
        job.notes.push(
          `Change ${kept.id} stays, because it may hold turns that exist nowhere else. \`${commandFor(root, 'undo', '--clear', String(kept.id))}\` deletes it.`,
        )
      if (!dryRun) for (const entry of changes) deleteEntry(root, entry.id)
      return Promise.resolve({ changes, dryRun })
    }
    return dryRun ? clear() : withRootLock(root, clear)
  })
}
