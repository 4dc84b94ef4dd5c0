// What a sync tells its caller.
import type { ChangeResult } from '../../changes/change-root.js'
import { type Mark, marksOf } from '../../dsh/storage/registry.js'
import type { Report } from '../../system/job.js'
import type { BackupResult } from '../backup/backup.js'
import type { SessionOutcome } from '../restore/draft.js'
import type { Incoming } from './incoming.js'

export interface Arrivals {
  /** Those that are added or changed, or that could not be. */
  sessions: SessionOutcome[]
  removed: { id: string; title: string | null }[]
  /** Of the sessions that were here already. Null clears a mark. */
  marks: { id: string; mark: Mark | null }[]
  /** New names of workspaces. */
  names: { path: string; title: string }[]
  /** Other machines' project folders that have no place here, with how many sessions each has. */
  unplaced: { from: string; sessions: number }[]
  /** Sessions that have changed elsewhere, and that the plugin's DSH has open. */
  heldBack: string[]
}

export interface SyncResult extends Arrivals, ChangeResult, Report {
  repository: string
  origin: string
  /** The other machines' folders in the repository. */
  machines: string[]
  /** DSH is running, so the arrivals have not been applied. */
  waiting: boolean
  /** Null if the repository had all of this machine's work already. */
  backup: Omit<BackupResult, keyof Report> | null
}

export function arrivalsOf(incoming: Incoming | undefined): Arrivals {
  if (!incoming) return { sessions: [], removed: [], marks: [], names: [], unplaced: [], heldBack: [] }
  const { draft, registry, sessions, removed, unplaced, heldBack } = incoming
  const before = marksOf(draft.target.registry)
  const after = marksOf(registry)
  const marked = [...draft.target.sessions.keys()].filter(
    (id) => before.get(id) !== after.get(id) && !incoming.records.has(id),
  )
  const byFolder = Map.groupBy(unplaced, ({ header }) => header.cwd ?? '')
  return {
    sessions,
    removed: removed.map(({ id, title }) => ({ id, title: title ?? null })),
    marks: marked.map((id) => ({ id, mark: after.get(id) ?? null })),
    names: [...draft.titles].map(([path, title]) => ({ path, title })),
    unplaced: [...byFolder].map(([from, { length }]) => ({ from, sessions: length })),
    heldBack,
  }
}
