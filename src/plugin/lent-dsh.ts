// What a job may ask of the running DSH, done through DSH's own services.
import type { RunningDsh } from '../changes/live.js'
import type { CacheRecord } from '../dsh/storage/cache.js'
import type { ListEdits, WorkspaceEdit } from '../dsh/storage/registry-diff.js'
import type { Mark } from '../dsh/storage/registry.js'
import type { Host, Lease } from './host.js'

function isNamed(error: unknown, name: string): boolean {
  return error instanceof Error && error.name === name
}

export class LentDsh implements RunningDsh {
  readonly #host: Host
  readonly #leases = new Map<string, Lease[]>()
  /** Another DSH on the same home has these open. */
  readonly #refused = new Set<string>()

  constructor(host: Host) {
    this.#host = host
  }

  openSessions(): Promise<string[]> {
    return Promise.resolve([...this.#host.sessions.list().map(({ id }) => id), ...this.#refused])
  }

  /** Has DSH write the events that it still holds in memory. It reports its own failure to write. */
  async flush(): Promise<void> {
    const { sessions } = this.#host
    await Promise.allSettled(sessions.list().map(async (session) => sessions.flush(session)))
  }

  async hold(session: string, folders: string[]): Promise<boolean> {
    const { sessions, sessionPersistence } = this.#host
    const leases: Lease[] = []
    this.#leases.set(session, leases)
    try {
      for (const folder of folders) leases.push(await sessionPersistence.acquireLease(session, undefined, folder))
    } catch (error) {
      await this.release(session)
      if (!isNamed(error, 'SessionAlreadyOwnedError')) throw error
      this.#refused.add(session)
      return false
    }
    // A new session takes its lease only when it is first written.
    const isOpen = sessions.get(session) !== undefined
    if (isOpen) await this.release(session)
    return !isOpen
  }

  async release(session: string): Promise<void> {
    const leases = this.#leases.get(session) ?? []
    this.#leases.delete(session)
    await Promise.all(leases.map((lease) => lease.release()))
  }

  /** For when a job's thread has ended, however that was. */
  async releaseAll(): Promise<void> {
    await Promise.allSettled([...this.#leases.keys()].map((session) => this.release(session)))
  }

  async setRecord(session: string, record: CacheRecord | undefined): Promise<void> {
    const table = this.#host.storageDomain.get('session_projcache').table('sessions')
    await (record ? table.put(session, record) : table.delete(session))
  }

  async editLists({ workspaces, marks }: ListEdits): Promise<string[]> {
    const refusals: string[] = []
    const note = (error: unknown): void => void refusals.push(error instanceof Error ? error.message : String(error))
    // DSH does not start if two workspaces list one session, so every session leaves before any arrives.
    for (const { path, detach } of workspaces) {
      const workspace = this.#host.workspaceRegistry.list().find((each) => each.path === path)
      for (const id of detach) await workspace?.detachSession(id)
    }
    for (const edit of workspaces) await this.#fill(edit, note).catch(note)
    for (const { id, mark } of marks) await this.#setMark(id, mark).catch(note)
    return refusals
  }

  async #fill({ path, title, attach }: WorkspaceEdit, note: (error: unknown) => void): Promise<void> {
    const registry = this.#host.workspaceRegistry
    const workspace = registry.list().find((each) => each.path === path) ?? (await registry.create(path))
    if (title !== undefined) await workspace.setTitle(title)
    for (const id of attach.toReversed()) {
      await workspace.attachSession(id).catch(note)
      // For an id that was listed while its log was missing, the first call only drops the old entry.
      if (!workspace.sessionIds.includes(id)) await workspace.attachSession(id).catch(() => {})
    }
  }

  async #setMark(id: string, mark: Mark | undefined): Promise<void> {
    const registry = this.#host.workspaceRegistry
    if (mark === 'archived') {
      // Archiving loses to a turn that is running here, as it does to any work that the other machine had not seen.
      return registry.archiveSession(id).catch((error: unknown) => {
        if (!isNamed(error, 'WorkspaceActiveSessionError')) throw error
      })
    }
    await registry.unarchiveSession(id)
    await (mark === 'pinned' ? registry.pinSession(id) : registry.unpinSession(id))
  }

  async announce(sessions: string[]): Promise<void> {
    const controller = this.#host.get('sessionController')
    if (!controller || sessions.length === 0) return
    const rows = new Map((await controller.list({})).items.map((row) => [row.sessionId, row]))
    for (const id of sessions) {
      if (rows.has(id)) this.#host.emit('api-session/added', rows.get(id))
      else this.#host.emit('api-session/removed', id)
    }
  }
}
