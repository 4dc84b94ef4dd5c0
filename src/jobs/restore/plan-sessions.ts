// What a restore does with each session.
import { slugClashes } from '../../changes/slug-clashes.js'
import type { Replacement } from '../../session/compare-logs.js'
import { hasSoundNumbers } from '../../dsh/log/facts.js'
import { isSubagent } from '../../dsh/log/header.js'
import { readBodyFacts } from '../../dsh/log/log-copy.js'
import { listingsOf } from '../../dsh/storage/registry.js'
import { headerOf, type SessionEntry, type WorkspaceEntry, workspacesBySession } from '../../sources/catalog.js'
import { titleOf } from '../../sources/describe.js'
import type { StoredSource } from '../../sources/source.js'
import { copyOfEntry } from '../../sources/stored-log.js'
import { memoize } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { realFolder } from '../../system/paths.js'
import type { Destinations } from './destinations.js'
import type { Draft, SessionOutcome } from './draft.js'
import type { LocalCopy } from './local-copy.js'
import { type Merge, mergeSession, type OnConflict } from './merge-session.js'

type Decision = Pick<SessionOutcome, 'action' | 'reason'> & Partial<Merge> & { cwd?: string }

export class SessionPlanner {
  readonly #source: StoredSource
  readonly #draft: Draft
  readonly #destinations: Destinations
  readonly #onConflict: OnConflict
  readonly #job: Job
  readonly #workspaces: Map<string, WorkspaceEntry>
  readonly #listedHere: Map<string, string>
  readonly #slugClashOf: ReturnType<typeof slugClashes>
  readonly #realFolder = memoize(realFolder)

  constructor(source: StoredSource, draft: Draft, destinations: Destinations, onConflict: OnConflict, job: Job) {
    this.#source = source
    this.#draft = draft
    this.#destinations = destinations
    this.#onConflict = onConflict
    this.#job = job
    this.#slugClashOf = slugClashes(draft.target.state.root)
    this.#workspaces = workspacesBySession(source.catalog)
    this.#listedHere = listingsOf(draft.target.registry)
  }

  async plan(session: SessionEntry, local: LocalCopy | undefined): Promise<SessionOutcome> {
    const { id } = session
    const { action, reason, cwd, hasLocalWork, notes = [] } = await this.#decide(session, local)
    const title = titleOf(this.#source, session)
    const name = `Session ${id}${title ? ` ("${title}")` : ''}`
    for (const note of notes) this.#job.notes.push(`${name}: ${note}.`)
    if (action === 'skip')
      this.#job.problems.push({ code: 'skipped', session: id, message: `${name} was skipped: ${reason}.` })
    // An older copy's mark must not hide a session that has been taken up again here.
    else this.#arrive(hasLocalWork ? { ...session, mark: undefined } : session, cwd, local)
    if (action === 'conflict') {
      const message = `${name}: ${reason}. The copy here was kept; --on-conflict replace takes the other, and undo brings this one back.`
      this.#job.problems.push({ code: 'conflict', session: id, message })
    }
    return { id, title, action, reason, from: headerOf(session).cwd ?? null, to: cwd ?? null }
  }

  async #decide(session: SessionEntry, local: LocalCopy | undefined): Promise<Decision> {
    if (local?.obstacle) return { action: 'skip', reason: `${local.obstacle}; run \`dsh-pack doctor --fix\` first` }
    const from = headerOf(session).cwd
    const cwd = local?.place ? local.place.cwd : from && this.#destinations.folderFor(from)
    if (!local?.place && from && !cwd)
      return {
        action: 'skip',
        reason: `its folder ${from} was already gone and is no path of this system; give it one with --map`,
      }

    const twin = !local && this.#slugClashOf(cwd)
    if (twin)
      return {
        action: 'skip',
        reason: `this disk takes its folder for ${twin}, which differs only in letter case, and DSH would not start; give ${from} another folder with --map`,
      }

    const incoming = await this.#logsOf(session)
    const mapInner = this.#mapper(from, cwd)
    if (!local) {
      this.#draft.install({ id: session.id, cwd, logs: incoming, outgoing: [], cache: session.cache, mapInner })
      return { action: 'add', reason: 'it is not here yet', cwd }
    }
    const merge = await mergeSession(this.#draft, {
      session,
      incoming,
      local,
      cwd,
      mapInner,
      onConflict: this.#onConflict,
    })
    return { ...merge, cwd }
  }

  async #logsOf(session: SessionEntry): Promise<Replacement[]> {
    const logs: Replacement[] = []
    for (const entry of session.logs) {
      const log = copyOfEntry(this.#source, entry)
      const stored = this.#source.factsOf(entry.file)
      logs.push({ log, facts: stored && hasSoundNumbers(stored) ? stored : await readBodyFacts(log) })
    }
    return logs
  }

  #mapper(from: string | undefined, to: string | undefined): (folder: string) => string {
    return (folder) => (from && to ? this.#destinations.innerFolder(folder, { from, to }) : folder)
  }

  /** A session that a workspace here lists keeps it. Any other is listed at its folder, unless DSH would not list it. */
  #arrive(session: SessionEntry, cwd: string | undefined, local: LocalCopy | undefined): void {
    const { id, mark } = session
    const like = this.#workspaces.get(id)
    const real = cwd && this.#realFolder(cwd)
    const isListable =
      like !== undefined ||
      (!local && !isSubagent(headerOf(session)) && mark !== 'archived' && (!!real || !session.folderGone))
    const staysListed = local?.place && this.#listedHere.has(id)
    this.#draft.arrivals.push({
      id,
      mark,
      home: cwd && isListable && !staysListed ? { path: real || cwd, like } : undefined,
    })
  }
}
