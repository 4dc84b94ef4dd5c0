// What a restore does with each session.
import { slugClashes } from '../../changes/slug-clashes.js'
import { shortId } from '../../dsh/layout.js'
import { refusalOf } from '../../dsh/log/header-rules.js'
import { hasHeader } from '../../dsh/log/log.js'
import { listingsOf, type Mark, marksOf } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import { forkBranch, partBranches } from '../../session/branches.js'
import { Session } from '../../session/session.js'
import { type ListedWorkspace, type Source, workspacesBySession } from '../../sources/source.js'
import { memoize } from '../../system/collections.js'
import { hostLabel } from '../../system/host.js'
import type { Job } from '../../system/job.js'
import { realFolder } from '../../system/paths.js'
import { type Conflict, lastPrompts, type OnConflict } from './conflict.js'
import { type Destinations, isInUse } from './destinations.js'
import type { Draft, SessionOutcome } from './draft.js'
import type { LocalCopy } from './local-copy.js'
import { type Meeting, type Merge, mergeSession, moveIfGiven, replaceSession, yieldSession } from './merge-session.js'

export interface ConflictOptions {
  /** When both copies of a session have turns of their own. The default asks `chooseCopy`, or keeps the local one. */
  onConflict?: OnConflict
  chooseCopy?: (conflict: Conflict) => Promise<OnConflict>
}

export interface MergeRules extends ConflictOptions, Pick<Meeting, 'latestTitleWins'> {
  /** Whether to leave out a fork that the source's copy would become. */
  isUnwanted?: (fork: Session) => Promise<boolean>
}

type Decision = Merge & { cwd?: string }

export class SessionPlanner {
  /** The sessions that have work here which the source lacks. */
  readonly aheadHere = new Set<string>()
  readonly #source: Source
  readonly #draft: Draft
  readonly #destinations: Destinations
  readonly #rules: MergeRules
  readonly #job: Job
  readonly #workspaces: Map<string, ListedWorkspace>
  readonly #listedHere: Map<string, string>
  readonly #marksHere: Map<string, Mark>
  readonly #slugClashOf: ReturnType<typeof slugClashes>
  readonly #realFolder = memoize(realFolder)

  constructor(source: Source, draft: Draft, destinations: Destinations, rules: MergeRules, job: Job) {
    this.#source = source
    this.#draft = draft
    this.#destinations = destinations
    this.#rules = rules
    this.#job = job
    this.#slugClashOf = slugClashes(draft.target.state.path)
    this.#workspaces = workspacesBySession(source)
    this.#listedHere = listingsOf(draft.target.registry)
    this.#marksHere = marksOf(draft.target.registry)
  }

  async plan(session: Session): Promise<SessionOutcome> {
    const { id } = session
    const local = await this.#draft.copyOf(id)
    const { action, reason, cwd, fork, hasLocalWork, gainsWork, notes = [] } = await this.#decide(session, local)
    const title = session.title ?? null
    const name = title ? msg('restore.titled', { id, title }) : id
    if (hasLocalWork) this.aheadHere.add(id)
    // DSH takes no turn in an archived session, so that copy was taken out of the archive.
    if (gainsWork && session.mark !== 'archived' && this.#marksHere.get(id) === 'archived') {
      this.#draft.marks.set(id, session.mark)
      notes.push(msg('restore.unarchived'))
    }
    for (const note of notes) this.#job.notes.push(msg('restore.note', { name, note }))
    if (action === 'skip')
      this.#job.problems.push({ code: 'skipped', session: id, message: msg('restore.skipped', { name, reason }) })
    // An older copy's mark must not hide a session that has been taken up again here.
    else this.#arrive(hasLocalWork ? session.with({ mark: undefined }) : session, cwd, local)
    if (action === 'conflict') {
      const code = this.#rules.onConflict === 'both' ? 'restore.cannot-fork' : 'restore.conflict'
      this.#job.problems.push({ code: 'conflict', session: id, message: msg(code, { name, reason }) })
    }
    const folders = { from: session.header.cwd ?? null, to: cwd ?? null }
    return { id, title, action, reason: this.#job.say(reason), ...folders, ...(fork !== undefined && { fork }) }
  }

  async #decide(session: Session, local: LocalCopy | undefined): Promise<Decision> {
    if (local?.obstacle) return { action: 'skip', reason: msg('restore.fix-first', { obstacle: local.obstacle }) }
    const refusal = refusalOf(session.header, '0.2')
    if (refusal?.stopsDsh) return { action: 'skip', reason: msg('restore.stops-dsh', { reason: refusal.cause }) }
    const from = session.header.cwd
    const cwd = this.#folderOf(from, local)
    if (!local?.place && from && !cwd) return { action: 'skip', reason: msg('restore.folder-gone', { from }) }
    const twin = !local && this.#slugClashOf(cwd)
    if (twin) return { action: 'skip', reason: msg('restore.letter-case', { twin, from: from ?? '' }) }
    if (!local) return { ...(await this.#add(session, cwd)), cwd }

    const meeting = this.#meeting(session, local, cwd)
    const merge = await mergeSession(this.#draft, meeting)
    if (merge.action !== 'conflict') return { ...merge, cwd }
    const choice = this.#rules.onConflict ?? (await this.#ask(meeting))
    if (choice === 'replace')
      return { action: 'replace', reason: merge.reason, notes: await replaceSession(this.#draft, meeting), cwd }
    const kept = choice === 'both' ? await this.#keepBoth(meeting, this.#source.machine.host, []) : undefined
    const result = kept ?? merge
    if (result.hasLocalWork) await moveIfGiven(this.#draft, meeting)
    return { ...result, cwd }
  }

  async #add(session: Session, cwd: string | undefined): Promise<Merge> {
    const { id, header, cache } = session
    const logs = session.logs.map((log) => ({ log }))
    await this.#draft.install({ id, cwd, logs, outgoing: [], cache, mapInner: this.#mapper(header.cwd, cwd) })
    return { action: 'add', reason: msg('restore.new-here') }
  }

  #meeting(session: Session, local: LocalCopy, cwd: string | undefined): Meeting {
    const { latestTitleWins } = this.#rules
    return { session, local, cwd, mapInner: this.#mapper(session.header.cwd, cwd), latestTitleWins }
  }

  async #ask({ session, local }: Meeting): Promise<OnConflict> {
    const { chooseCopy } = this.#rules
    if (!chooseCopy) return 'keep'
    const here = await lastPrompts(local.logs.at(-1))
    const there = await lastPrompts(session.top)
    return chooseCopy({ id: session.id, title: session.title ?? null, host: this.#source.machine.host, here, there })
  }

  /**
   * Undefined if that cannot be done, and nothing is planned then. The fork may be here already and be in conflict too,
   * when three machines went on; `tried` holds the sessions that this copy has met on its way.
   */
  async #keepBoth(meeting: Meeting, host: string, tried: string[]): Promise<Merge | undefined> {
    const { session, local, cwd } = meeting
    const logs = local.logs.filter(hasHeader)
    if (logs.length < local.logs.length || tried.includes(session.id)) return undefined
    const here = new Session({ logs, modifiedAt: Date.now(), readCache: () => this.#draft.cacheOf(session.id) })
    const parting = await partBranches({ session: here, host: hostLabel() }, { session, host })
    if (!parting) return undefined

    const fork = await forkBranch(parting)
    const staysHere = parting.keepsId.session === here
    const asBefore: Merge = { action: 'keep', reason: msg('restore.forked-before'), hasLocalWork: true }
    if (staysHere && (await this.#rules.isUnwanted?.(fork))) return asBefore
    const placed = await this.#placeFork(fork, cwd, parting.forks.host, [...tried, session.id])
    if (!placed) return undefined
    if (staysHere && placed.action === 'keep') return asBefore

    this.#arrive(fork, cwd, undefined, session.id)
    const values = { fork: shortId(fork.id), title: fork.title ?? '' }
    const reason = msg(staysHere ? 'restore.other-forked' : 'restore.local-forked', values)
    const notes = staysHere ? [] : await yieldSession(this.#draft, meeting)
    return { action: 'fork', reason, notes: [reason, ...notes], fork: fork.id, hasLocalWork: staysHere }
  }

  async #placeFork(fork: Session, cwd: string | undefined, host: string, tried: string[]): Promise<Merge | undefined> {
    const local = await this.#draft.copyOf(fork.id)
    if (!local) return this.#add(fork, cwd)
    if (local.obstacle) return undefined
    const meeting = this.#meeting(fork, local, local.place?.cwd ?? cwd)
    const merge = await mergeSession(this.#draft, meeting)
    return merge.action === 'conflict' ? this.#keepBoth(meeting, host, tried) : merge
  }

  #folderOf(from: string | undefined, local: LocalCopy | undefined): string | undefined {
    if (!local?.place) return this.#destinations.folderFor(from)
    return local.logs.every(hasHeader) ? this.#destinations.folderOfKnown(from, local.place.cwd) : local.place.cwd
  }

  #mapper(from: string | undefined, to: string | undefined): (folder: string) => string {
    return (folder) => (from && to ? this.#destinations.innerFolder(folder, { from, to }) : folder)
  }

  /** A session that a workspace here lists keeps it. Any other is listed at its folder, unless DSH would not list it. */
  #arrive(session: Session, cwd: string | undefined, local: LocalCopy | undefined, original = session.id): void {
    const { id, mark } = session
    const like = this.#workspaces.get(original)
    const real = cwd && this.#realFolder(cwd)
    const isMoved = local?.place !== undefined && local.place.cwd !== cwd
    const isStillGone = !real && cwd === session.header.cwd && this.#source.isFolderGone(cwd ?? '')
    const isListable = like !== undefined || ((!local || isMoved) && isInUse(session) && !isStillGone)
    const staysListed = (local?.place !== undefined || original !== id) && !isMoved && this.#listedHere.has(id)
    this.#draft.arrivals.push({
      id,
      mark,
      home: cwd && isListable && !staysListed ? { path: real || cwd, like } : undefined,
    })
  }
}
