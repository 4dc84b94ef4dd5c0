// Every distinct copy of each session, over all of an origin's snapshots.
import { msg } from '../../messages/message.js'
import { append } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import type { SessionEntry, WorkspaceEntry } from '../catalog/catalog.js'
import type { FileFault } from './format/fault.js'
import type { SnapshotRef } from './format/names.js'
import { distinctFaults } from './format/packs.js'
import type { Content } from './format/records.js'
import type { SnapshotReader } from './format/snapshot-reader.js'
import type { Snapshot } from './format/snapshot.js'
import { sharesRanges, type StoredFile, storedLog } from './format/stored-file.js'

export interface SessionCopy {
  snapshot: SnapshotRef
  session: SessionEntry
  /** In the order of `session.logs`. */
  logs: StoredFile[]
  workspace: WorkspaceEntry | undefined
}

export function copyIn(snapshot: Snapshot, session: SessionEntry): SessionCopy {
  const { contents, workspaces } = snapshot.records
  const logs = session.logs.flatMap((log) => {
    const content = contents.get(log.file)
    return content ? storedLog(snapshot, log, content) : []
  })
  return {
    snapshot: snapshot.ref,
    session,
    logs,
    workspace: [...workspaces.values()].find(({ sessionIds }) => sessionIds.includes(session.id)),
  }
}

/** By session, newest first. A copy that is only the start of a newer one is left out. */
export async function readAllCopies(
  reader: SnapshotReader,
  mayBeWanted: (session: SessionEntry) => boolean,
  job: Job,
): Promise<Map<string, SessionCopy[]>> {
  const { origin } = reader
  const copies = new Map<string, SessionCopy[]>()
  const faults: FileFault[] = []
  const seen = new WeakSet<Content>()
  for (const ref of origin.snapshots.toReversed()) {
    await job.advance()
    const { value: snapshot, fault } = await reader.read(ref)
    if (fault) faults.push(fault)
    for (const session of snapshot?.records.sessions.values() ?? []) {
      const contents = session.logs.flatMap(({ file }) => snapshot?.records.contents.get(file) ?? [])
      if (!snapshot || contents.every((content) => seen.has(content)) || !mayBeWanted(session)) continue
      for (const content of contents) seen.add(content)
      const copy = copyIn(snapshot, session)
      if (!copies.get(session.id)?.some((newer) => isStartOf(copy, newer))) append(copies, session.id, copy)
    }
  }
  for (const fault of distinctFaults(faults)) job.problems.push(origin.problemOf(fault, msg('repository.not-searched')))
  return copies
}

function isStartOf(older: SessionCopy, newer: SessionCopy): boolean {
  return older.logs.every((log) => newer.logs.some((holder) => sharesRanges(holder, log)))
}
