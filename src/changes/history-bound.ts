// What the history holds, and how much of it is kept.
import { commandFor } from '../dsh/runtime/command-line.js'
import { msg, type Text } from '../messages/message.js'
import { sum } from '../system/collections.js'
import { messageOf } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { stepsOf } from './conclude.js'
import { deleteEntry, entryFolder, entryIds, FINISHED_STAGES, hasStage } from './history.js'
import { type Journal, readJournal } from './journal.js'
import { sizeInStamp } from './plan.js'

const KEPT_CHANGES = 20
const KEPT_BYTES = 2e9

export interface HistoryEntry {
  id: number
  kind: Journal['kind']
  summary: Text
  time: number
  /** Bytes of the files that it replaced or removed, which are in `folder`. */
  size: number
  folder: string
  undoable: boolean
  /** Sessions of which it may hold the only copy of some turns, and the set-up files that it replaced. */
  onlyCopyOf: string[]
  /** Of a removal to cold storage, which only this command takes back. */
  restoreCommand?: string
}

export interface ShownHistoryEntry extends HistoryEntry {
  summary: string
}

export function showEntry(entry: HistoryEntry, job: Job): ShownHistoryEntry {
  return { ...entry, summary: job.say(entry.summary) }
}

/** Finished changes, newest first. */
export function readHistory(root: string): HistoryEntry[] {
  return entryIds(root)
    .reverse()
    .flatMap((id) => {
      const stage = FINISHED_STAGES.find((each) => hasStage(root, id, each))
      if (!stage || hasStage(root, id, 'staging')) return []
      const journal = readJournal(root, id, stage)
      const { kind, summary, time, groups, restoreWith } = journal
      const size = sum(stepsOf(journal), ({ before }) => sizeInStamp(before))
      const onlyCopyOf = groups
        .filter(({ irreplaceable }) => irreplaceable)
        .flatMap(({ session, steps }) => session ?? steps.map(({ path }) => path))
      return [
        {
          id,
          kind,
          summary,
          time,
          size,
          folder: entryFolder(root, id),
          undoable: stage === 'done' && kind !== 'undo',
          onlyCopyOf,
          restoreCommand: restoreWith && commandFor(root, 'restore', ...restoreWith),
        },
      ]
    })
}

/** Drops the oldest entries beyond the bound, but never the newest, nor one that may hold the only copy of a turn. */
export function ageHistory(root: string, job: Job): void {
  try {
    if (entryIds(root).length < 2) return
    let bytes = 0
    for (const [index, { id, size, onlyCopyOf, folder }] of readHistory(root).entries()) {
      bytes += size
      if (index === 0 || (index < KEPT_CHANGES && bytes <= KEPT_BYTES)) continue
      if (onlyCopyOf.length === 0) deleteEntry(root, id)
      else
        job.notes.push(
          msg('changes.old-but-kept', { folder, command: commandFor(root, 'undo', '--clear', String(id)) }),
        )
    }
  } catch (error) {
    job.notes.push(msg('changes.history-not-cleared', { reason: messageOf(error) }))
  }
}
