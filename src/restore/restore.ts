import { type ChangeOptions, type ChangeResult, changeRoot } from '../changes/change-root.js'
import { resolveRoot } from '../dsh/layout.js'
import { requireSessions } from '../source/select.js'
import { hasCode } from '../system/errors.js'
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
    const selection = options.selection ?? {}
    return withStoredSource(options, job, async (source) => {
      const merge = (): Promise<ChangeResult & { sessions: SessionOutcome[] }> =>
        changeRoot(root, options, job, async (state) => {
          const { plan, sessions } = await planRestore(source, state, options, job)
          return { plan, outcome: { sessions } }
        })

      // Bytes are checked as they are copied, so a local snapshot is searched for rot only once some has been met.
      requireSessions(source, selection)
      const reported = { problems: job.problems.length, notes: job.notes.length }
      try {
        if (!source.isRemote && !options.dryRun) return await merge()
      } catch (error) {
        if (!source.prepare || !hasCode(error, 'bad-repository', 'ENOENT', 'EIO', 'EACCES')) throw error
        job.problems.length = reported.problems
        job.notes.length = reported.notes
      }
      await prepareSelected(source, selection, job)
      return merge()
    })
  })
}
