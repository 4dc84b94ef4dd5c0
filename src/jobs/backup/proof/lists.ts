// Tells workspace titles and marks that were lost from those that the user changed.
import { hasOwnTitle } from '../../../dsh/storage/registry.js'
import type { WorkspaceEntry } from '../../../sources/catalog/catalog.js'
import type { SnapshotRef } from '../../../sources/repository/format/names.js'
import type { Records } from '../../../sources/repository/format/records.js'
import type { Snapshot } from '../../../sources/repository/format/snapshot.js'

export function sharesWorkspace(left: Records, right: Records): boolean {
  return [...left.workspaces.keys()].some((id) => right.workspaces.has(id))
}

/** DSH gives its workspaces new ids when it rebuilds `workspace.json`. Format 1 recorded no lineage. */
function isSameRegistry(older: Snapshot, newer: Snapshot): boolean {
  const { lineage = newer.head.lineage } = older.head
  return lineage === newer.head.lineage && sharesWorkspace(older.records, newer.records)
}

function keysOfTitle({ id, path, title }: WorkspaceEntry): string[] {
  return [JSON.stringify(['id', id, title]), JSON.stringify(['path', path, title])]
}

function keyOfMark(session: string, mark: string): string {
  return `${mark} ${session}`
}

/** A workspace's title, or a session's mark. */
export interface Label {
  /** Those that it belongs to. */
  sessions: string[]
  /** A newer snapshot that has it too, or shows that the user changed it. With none, it was lost. */
  witness: SnapshotRef | undefined
}

/** The titles and marks of the snapshots that stay. They are added newest first. */
export class HeldLists {
  readonly #holders = new Map<string, SnapshotRef>()
  #oldest: Snapshot | undefined

  add(snapshot: Snapshot): void {
    const { workspaces, sessions } = snapshot.records
    const keys = [...workspaces.values()].filter(hasOwnTitle).flatMap(keysOfTitle)
    for (const { id, mark } of sessions.values()) if (mark) keys.push(keyOfMark(id, mark))
    for (const key of keys) if (!this.#holders.has(key)) this.#holders.set(key, snapshot.ref)
    this.#oldest = snapshot
  }

  /** Each title and mark of a snapshot that is older than all that were added. */
  labelsOf(older: Snapshot): Label[] {
    const next = this.#oldest && isSameRegistry(older, this.#oldest) ? this.#oldest : undefined
    const labels: Label[] = []
    for (const workspace of older.records.workspaces.values()) {
      if (!hasOwnTitle(workspace)) continue
      const holders = keysOfTitle(workspace).map((key) => this.#holders.get(key))
      const changer = next && wasRetitled(workspace, next) ? next.ref : undefined
      labels.push({ sessions: workspace.sessionIds, witness: holders.find(Boolean) ?? changer })
    }
    for (const { id, mark } of older.records.sessions.values()) {
      if (!mark) continue
      const holder = this.#holders.get(keyOfMark(id, mark))
      const changer = !holder && next && wasUnmarked(id, older, next) ? next.ref : undefined
      labels.push({ sessions: [id], witness: holder ?? changer })
    }
    return labels
  }
}

/** A title that is the folder's name again may be a repair's doing. */
function wasRetitled({ id }: WorkspaceEntry, newer: Snapshot): boolean {
  const workspace = newer.records.workspaces.get(id)
  return workspace !== undefined && hasOwnTitle(workspace)
}

/** If the session or its workspace has gone, the mark went with it. */
function wasUnmarked(session: string, older: Snapshot, newer: Snapshot): boolean {
  const home = [...older.records.workspaces.values()].find(({ sessionIds }) => sessionIds.includes(session))
  return newer.records.sessions.has(session) && (!home || newer.records.workspaces.has(home.id))
}
