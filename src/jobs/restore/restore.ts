import { type ChangeOptions, type ChangeResult, changeRoot, type LiveOptions } from '../../changes/change-root.js'
import { refuseWrongLevel, resolveRoot } from '../../dsh/layout.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { type StoredOptions, toCarry, withSource } from '../../sources/open-source.js'
import { withoutSetup } from '../../sources/source.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import type { SessionOutcome } from './draft.js'
import { type MergeOptions, planRestore } from './plan-restore.js'
import { type RestoredSetup, suggestSetup } from './plan-setup.js'
import { withSpareTurns } from './spare-turns.js'

export interface RestoreOptions extends StoredOptions, MergeOptions, ChangeOptions {}

export interface RestoreResult extends ChangeResult, Report {
  sessions: SessionOutcome[]
  /** Null unless it was asked for. */
  setup: RestoredSetup | null
}

/** Merges the sessions of a source into a root. */
export function restore(options: RestoreOptions): Promise<RestoreResult> {
  return runJob(options, (job) => restoreRoot(options, job))
}

export function restoreRoot(
  options: RestoreOptions & LiveOptions,
  job: Job,
): Promise<Omit<RestoreResult, keyof Report>> {
  const root = resolveRoot(options.root)
  noteOtherHomes(options, job)
  refuseWrongLevel(root)
  return withSource({ ...options, setup: true }, job, async (whole) => {
    if (!options.setup) suggestSetup(whole, root, job)
    const chosen = options.setup ? whole : withoutSetup(whole)
    const source = await withSpareTurns(await toCarry(chosen, options.selection ?? {}, job), job)
    return changeRoot(root, options, job, async (state) => {
      const { plan, sessions, setup } = await planRestore(source, state, options, job)
      return { plan, outcome: { sessions, setup } }
    })
  })
}
