// What a restore does with each session.
import { slugClashes } from '../../changes/slug-clashes.js'
import { hasHeader } from '../../dsh/log/log.js'
import { listingsOf } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import { type ListedWorkspace, type Source, workspacesBySession } from '../../sources/source.js'
import { memoize } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { realFolder } from '../../system/paths.js'
import { type Destinations, isInUse } from './destinations.js'
import type { Draft, SessionOutcome } from './draft.js'
import type { LocalCopy } from './local-copy.js'
import { type Merge, mergeSession, type OnConflict } from './merge-session.js'

type Decision = Pick<Merge, 'action' | 'reason'> & Partial<Merge> & { cwd?: string }

export class SessionPlanner {
  readonly #source: Source
  readonly #draft: Draft
  readonly #destinations: Destinations
  readonly #onConflict: OnConflict
  readonly #job: Job
  readonly #workspaces: Map<string, ListedWorkspace>
  readonly #listedHere: Map<string, string>
  readonly #slugClashOf: ReturnType<typeof slugClashes>
  readonly #realFolder = memoize(realFolder)

  constructor(source: Source, draft: Draft, destinations: Destinations, onConflict: OnConflict, job: Job) {
    this.#source = source
    this.#draft = draft
    this.#destinations = destinations
    this.#onConflict = onConflict
    this.#job = job
    this.#slugClashOf = slugClashes(draft.target.state.path)
    this.#workspaces = workspacesBySession(source)
    this.#listedHere = listingsOf(draft.target.registry)
  }

  async plan(session: Session, local: LocalCopy | undefined): Promise<SessionOutcome> {
    const { id } = session
    const { action, reason, cwd, hasLocalWork, notes = [] } = await this.#decide(session, local)
    const title = session.title ?? null
    const name = title ? msg('restore.titled', { id, title }) : id
    for (const note of notes) this.#job.notes.push(msg('restore.note', { name, note }))
    if (action === 'skip')
      this.#job.problems.push({ code: 'skipped', session: id, message: msg('restore.skipped', { name, reason }) })
    // An older copy's mark must not hide a session that has been taken up again here.
    else this.#arrive(hasLocalWork ? session.with({ mark: undefined }) : session, cwd, local)
    if (action === 'conflict') {
      const message = msg('restore.conflict', { name, reason })
      this.#job.problems.push({ code: 'conflict', session: id, message })
    }
    return { id, title, action, reason: this.#job.say(reason), from: session.header.cwd ?? null, to: cwd ?? null }
  }

  async #decide(session: Session, local: LocalCopy | undefined): Promise<Decision> {
    if (local?.obstacle) return { action: 'skip', reason: msg('restore.fix-first', { obstacle: local.obstacle }) }
    const from = session.header.cwd
    const cwd = this.#folderOf(from, local)
    if (!local?.place && from && !cwd)
      return {
        action: 'skip',
        reason: msg('restore.folder-gone', { from }),
      }

    const twin = !local && this.#slugClashOf(cwd)
    if (twin)
      return {
        action: 'skip',
        reason: msg('restore.letter-case', { twin, from: from ?? '' }),
      }

    const mapInner = this.#mapper(from, cwd)
    if (!local) {
      const logs = session.logs.map((log) => ({ log }))
      await this.#draft.install({ id: session.id, cwd, logs, outgoing: [], cache: session.cache, mapInner })
      return { action: 'add', reason: msg('restore.new-here'), cwd }
    }
    const merge = await mergeSession(this.#draft, {
      session,
      local,
      cwd,
      mapInner,
      onConflict: this.#onConflict,
    })
    return { ...merge, cwd }
  }

  #folderOf(from: string | undefined, local: LocalCopy | undefined): string | undefined {
    if (!local?.place) return this.#destinations.folderFor(from)
    return local.logs.every(hasHeader) ? this.#destinations.folderOfKnown(from, local.place.cwd) : local.place.cwd
  }

  #mapper(from: string | undefined, to: string | undefined): (folder: string) => string {
    return (folder) => (from && to ? this.#destinations.innerFolder(folder, { from, to }) : folder)
  }

  /** A session that a workspace here lists keeps it. Any other is listed at its folder, unless DSH would not list it. */
  #arrive(session: Session, cwd: string | undefined, local: LocalCopy | undefined): void {
    const { id, mark } = session
    const like = this.#workspaces.get(id)
    const real = cwd && this.#realFolder(cwd)
    const isMoved = local?.place !== undefined && local.place.cwd !== cwd
    const isStillGone = !real && cwd === session.header.cwd && this.#source.isFolderGone(cwd ?? '')
    const isListable = like !== undefined || ((!local || isMoved) && isInUse(session) && !isStillGone)
    const staysListed = local?.place && !isMoved && this.#listedHere.has(id)
    this.#draft.arrivals.push({
      id,
      mark,
      home: cwd && isListable && !staysListed ? { path: real || cwd, like } : undefined,
    })
  }
}
