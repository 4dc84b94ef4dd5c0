import { type ChangeOptions, type ChangeResult, changeRoot } from '../changes/change-root.js'
import { resolveRoot } from '../dsh/layout.js'
import { type Report, runJob } from '../system/job.js'
import { prepareSelected, type StoredOptions, withStoredSource } from '../transfer/stored.js'
import type { SessionOutcome } from './draft.js'
import { type MergeOptions, planRestore } from './plan-restore.js'

export interface RestoreOptions extends StoredOptions, MergeOptions, ChangeOptions {}

export interface RestoreResult extends ChangeResult, Report {
  sessions: SessionOutcome[]
}

/** Merges the sessions of an archive or a snapshot into a root. */
export function restore(options: RestoreOptions): Promise<RestoreResult> {
  return runJob(options, (job) => {
    const root = resolveRoot(options.root)
    return withStoredSource(options, job, async (source) => {
      await prepareSelected(source, options.selection ?? {}, job)
      return changeRoot(root, options, job, async (state) => {
        const { plan, sessions } = await planRestore(source, state, options, job)
        return { plan, outcome: { sessions } }
      })
    })
  })
}
