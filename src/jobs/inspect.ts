import { attachmentUses, describeSessions, type SessionInfo } from '../sources/describe.js'
import { type StoredOptions, withSource } from '../sources/open-source.js'
import { reportStored } from '../sources/problems.js'
import type { Machine } from '../sources/source.js'
import { unique } from '../system/collections.js'
import { type Report, runJob } from '../system/job.js'

export interface InspectResult extends Report {
  source: string
  /** Milliseconds since 1970. */
  createdAt: number
  origin: Machine
  workspaces: { id: string; path: string; title: string; sessions: number }[]
  sessions: SessionInfo[]
  attachments: number
}

/** What an archive or a snapshot holds, from its metadata alone. */
export function inspect(options: StoredOptions): Promise<InspectResult> {
  return runJob(options, (job) =>
    withSource(options, job, (source) => {
      const { createdAt, machine, workspaces } = source
      const carried = attachmentUses(source).filter(({ ref }) => source.hasAttachment(ref))
      reportStored(source, job)
      return {
        source: job.say(source.location),
        createdAt,
        origin: machine,
        workspaces: workspaces.map(({ id, path, title, sessionIds }) => ({
          id,
          path,
          title,
          sessions: sessionIds.length,
        })),
        sessions: describeSessions(source),
        attachments: unique(carried.map(({ ref }) => ref.sha256)).length,
      }
    }),
  )
}
