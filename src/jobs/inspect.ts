import { attachmentUses, describeSessions, type SessionInfo } from '../sources/describe.js'
import { type StoredOptions, withSource } from '../sources/open-source.js'
import { withHistory } from '../sources/open-to-read.js'
import { reportStored } from '../sources/problems.js'
import { select, type Selection } from '../sources/select.js'
import { hasBytes, logsOf, type Machine, narrow, setupOf, type Source } from '../sources/source.js'
import { unique } from '../system/collections.js'
import { hasCode } from '../system/errors.js'
import { type Job, type Report, runJob } from '../system/job.js'

export interface InspectResult extends Report {
  source: string
  /** Milliseconds since 1970. */
  createdAt: number
  /** Its `host` is empty where the source does not record one. */
  origin: Machine
  workspaces: { id: string; path: string; title: string; sessions: number }[]
  sessions: SessionInfo[]
  attachments: number
  /** The paths of its set-up files. */
  setup: string[]
  /** Of a repository, unless a snapshot or ids are named: the sessions that only earlier snapshots hold. */
  deleted: DeletedSession[]
}

export interface DeletedSession extends SessionInfo {
  /** The last that holds it. */
  snapshot: string
}

/** A workspace may well have no deleted session. */
async function selectIfAny(source: Source, selection: Selection, job: Job): Promise<Source> {
  try {
    return await select(source, selection, job)
  } catch (error) {
    if (hasCode(error, 'no-match')) return narrow(source, [])
    throw error
  }
}

async function deletedSessions(options: StoredOptions, job: Job): Promise<DeletedSession[]> {
  const { source: from, selection = {} } = options
  if (selection.ids?.length) return []
  const found = await withHistory({ ...options, from }, {}, job, async (all, history) => {
    const deleted = all.sessions.filter(({ id }) => history.placeOf(id)?.isDeleted)
    const chosen = await selectIfAny(narrow(all, deleted), selection, job)
    return describeSessions(chosen).map((info) => ({ ...info, snapshot: history.placeOf(info.id)?.snapshot ?? '' }))
  })
  return found ?? []
}

/** A source that records no facts has to be read. */
async function withFacts(source: Source, job: Job): Promise<Source> {
  if (logsOf(source).every(({ knownFacts }) => knownFacts)) return source
  return (await source.withoutRot?.(source, job)) ?? source
}

/** What a source holds; for an archive or a snapshot, from its metadata alone. */
export function inspect(options: StoredOptions): Promise<InspectResult> {
  return runJob(options, (job) =>
    withSource({ ...options, setup: true }, job, async (found) => {
      const source = await withFacts(found, job)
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
        setup: setupOf(found)
          .filter(hasBytes)
          .map(({ path }) => path),
        deleted: await deletedSessions(options, job),
      }
    }),
  )
}
