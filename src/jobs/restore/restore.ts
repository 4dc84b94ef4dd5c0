import { type ChangeOptions, type ChangeResult, changeRoot } from '../../changes/change-root.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { refuseWrongLevel, resolveRoot } from '../../dsh/layout.js'
import { leaveBlankAtHome } from '../../sources/blank.js'
import { requireSessions } from '../../sources/select.js'
import { hasCode } from '../../system/errors.js'
import { type Report, runJob } from '../../system/job.js'
import { prepareSelected, type StoredOptions, withStoredSource } from '../../sources/stored.js'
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
    noteOtherHomes(options, job)
    refuseWrongLevel(root)
    const selection = options.selection ?? {}
    const { chooseFolder } = options
    const answers = new Map<string, string | undefined>()
    const askOnce: typeof chooseFolder = async (from, likely) =>
      answers.has(from) ? answers.get(from) : answers.set(from, await chooseFolder?.(from, likely)).get(from)

    return withStoredSource(options, job, async (source) => {
      await leaveBlankAtHome(source, selection, job)
      let forgetPlan = (): void => {}
      const merge = (): Promise<ChangeResult & { sessions: SessionOutcome[] }> =>
        changeRoot(root, options, job, async (state) => {
          forgetPlan = job.markReport()
          const { plan, sessions } = await planRestore(source, state, { ...options, chooseFolder: askOnce }, job)
          return { plan, outcome: { sessions } }
        })

      // Bytes are checked as they are copied, so a local snapshot is searched for rot only once some has been met.
      if (source.prepare && !source.isRemote && !options.dryRun) {
        requireSessions(source, selection)
        try {
          return await merge()
        } catch (error) {
          if (!hasCode(error, 'bad-repository', 'ENOENT', 'EIO', 'EACCES')) throw error
          forgetPlan()
        }
      }
      await prepareSelected(source, selection, job)
      return merge()
    })
  })
}
