import { noteUnfinishedChange } from '../changes/history.js'
import { resolveRoot, type RootOptions } from '../dsh/layout.js'
import { noteOtherHomes } from '../dsh/runtime/known-homes.js'
import { msg } from '../messages/message.js'
import { describeSessions, learnTitles, type SessionInfo } from '../sources/describe.js'
import { openRoot } from '../sources/root/open-root.js'
import type { Selection } from '../sources/select.js'
import { type Job, type Report, runJob } from '../system/job.js'

export interface ListOptions extends RootOptions {
  selection?: Selection
}

export interface ListResult extends Report {
  root: string
  /** Most recently used first. */
  sessions: SessionInfo[]
}

export function listSessions(options: ListOptions = {}): Promise<ListResult> {
  const list = async (job: Job): Promise<Omit<ListResult, keyof Report>> => {
    const root = resolveRoot(options.root)
    noteOtherHomes(options, job)
    const source = await openRoot(root, options.selection ?? {}, job)
    await learnTitles(source.sessions, job)
    noteUnfinishedChange(root, job)
    const { strays } = source
    if (strays.length > 0) job.notes.push(msg('sources.not-listed', { count: strays.length, path: strays[0]!.path }))
    return { root, sessions: describeSessions(source) }
  }
  return runJob(options, list, { usesChecksums: false })
}
