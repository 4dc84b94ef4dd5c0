import type { Catalog } from '../sources/catalog.js'
import { attachmentUses, describeSessions, type SessionInfo } from '../sources/describe.js'
import { reportStored } from '../sources/problems.js'
import { attachmentFile } from '../sources/source.js'
import { unique } from '../system/collections.js'
import { type Report, runJob } from '../system/job.js'
import { type StoredOptions, withStoredSource } from '../sources/stored.js'

export interface InspectResult extends Report {
  source: string
  /** Milliseconds since 1970. */
  createdAt: number
  origin: Catalog['origin']
  workspaces: { id: string; path: string; title: string; sessions: number }[]
  sessions: SessionInfo[]
  attachments: number
}

/** What an archive or a snapshot holds, from its metadata alone. */
export function inspect(options: StoredOptions): Promise<InspectResult> {
  return runJob(options, (job) =>
    withStoredSource(options, job, (source) => {
      const { createdAt, origin, workspaces } = source.catalog
      reportStored(source, job)
      return {
        source: source.location,
        createdAt,
        origin,
        workspaces: workspaces.map(({ id, path, title, sessionIds }) => ({
          id,
          path,
          title,
          sessions: sessionIds.length,
        })),
        sessions: describeSessions(source),
        attachments: unique(attachmentUses(source).map(({ ref }) => attachmentFile(ref.sha256))).filter((file) =>
          source.open(file),
        ).length,
      }
    }),
  )
}
