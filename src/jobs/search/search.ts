import type { Log } from '../../dsh/log/log.js'
import { msg } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import { type Entry, type EntryKind, textsOf } from '../../session/transcript/entry.js'
import { Transcript } from '../../session/transcript/transcript.js'
import { describeSession, type SessionInfo } from '../../sources/describe.js'
import { type ReadOptions, withChosen, withHistory } from '../../sources/open-to-read.js'
import type { History, Place } from '../../sources/repository/history.js'
import type { Selection } from '../../sources/select.js'
import { type Source, workspacesBySession } from '../../sources/source.js'
import { keyBy } from '../../system/collections.js'
import { mapConcurrently } from '../../system/concurrency.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { Query } from './query.js'

const USUAL_HITS = 3
/** With more, decoded text waits long enough to need full collections, which cost more than the search. */
const SESSIONS_AT_ONCE = 4

export interface SearchOptions extends ReadOptions {
  text: string
  /** `text` is a JavaScript regular expression. */
  regex?: boolean
  /** Also look in tool calls, their results and the agent's reasoning. */
  tools?: boolean
  /** The most hits to give for one session. The default is 3. */
  hits?: number
  selection?: Selection
  /** Gets each match as it is found, in the order of the result. The search waits for it. */
  onMatch?: (match: SessionMatch) => void | Promise<void>
}

/** A message that matches. */
export interface Hit {
  kind: EntryKind
  /** Milliseconds since 1970. */
  time: number | null
  /** The words around its first match. */
  line: string
  /** Null unless all of a repository is searched. */
  place: Place | null
}

export interface SessionMatch {
  session: SessionInfo
  /** The latest, newest first. */
  hits: Hit[]
  hasMore: boolean
}

export interface SearchResult extends Report {
  /** How many sessions were searched. */
  searched: number
  /** Most recently used first. */
  matches: SessionMatch[]
}

class Searcher {
  readonly #options: SearchOptions
  readonly #query: Query
  readonly #maxHits: number
  readonly #job: Job

  constructor(options: SearchOptions, job: Job) {
    const { text, regex = false, hits = USUAL_HITS } = options
    if (!Number.isSafeInteger(hits) || hits < 1) throw new PackError('usage', msg('search.bad-hits'))
    this.#options = options
    this.#query = new Query(text, regex)
    this.#maxHits = hits
    this.#job = job
  }

  /** Several sessions are read at once, and each match is given out when all newer sessions are done. */
  async run(source: Source, history?: History): Promise<Omit<SearchResult, keyof Report>> {
    const sessions = source.sessions.toSorted((a, b) => b.lastUsed - a.lastUsed)
    const workspaces = workspacesBySession(source)
    const done = new Map<number, SessionMatch | undefined>()
    const matches: SessionMatch[] = []
    let next = 0

    await mapConcurrently([...sessions.entries()], SESSIONS_AT_ONCE, async ([index, session]) => {
      const { hits, title } = await this.#searchSession(session, history)
      const info = describeSession(session, workspaces.get(session.id))
      const match = {
        session: { ...info, title: title ?? info.title },
        hits: hits.slice(0, this.#maxHits),
        hasMore: hits.length > this.#maxHits,
      }
      done.set(index, hits.length > 0 ? match : undefined)
      while (done.has(next)) {
        const ready = done.get(next)
        next++
        if (!ready) continue
        matches.push(ready)
        await this.#options.onMatch?.(ready)
      }
    })

    const [stray] = source.strays
    if (stray) this.#job.notes.push(msg('search.strays', { count: source.strays.length, path: stray.path }))
    return { searched: sessions.length, matches }
  }

  /** An older DSH may have gone on writing to a lower generation, so all are read. A hit that two share counts once. */
  async #searchSession(session: Session, history?: History): Promise<{ hits: Hit[]; title?: string }> {
    const logs = history?.distinctLogsOf(session.id) ?? session.logs.toReversed().map((log) => ({ log, place: null }))
    const found: Hit[] = []
    let title: Entry | undefined
    for (const { log, place } of logs) {
      const hits: Hit[] = []
      const ownTitle = await this.#searchLog(log, (entry) => this.#addHit(hits, entry, place))
      title ??= ownTitle
      found.unshift(...hits)
    }
    title ??= { kind: 'title', time: null, parts: [{ type: 'text', text: session.title ?? '' }] }
    const distinct = [...keyBy(found, ({ kind, time, line }) => `${kind} ${time} ${line}`).values()]
    const hits: Hit[] = []
    this.#addHit(hits, title, history?.placeOf(session.id) ?? null)
    hits.push(...distinct.reverse().sort((a, b) => (b.time ?? 0) - (a.time ?? 0)))
    return { hits, title: textsOf(title)[0] || undefined }
  }

  /** Returns its last title. A log that cannot be read is no reason to go without the others. */
  async #searchLog(log: Log, look: (entry: Entry) => void): Promise<Entry | undefined> {
    const options = { workings: this.#options.tools ?? false, mayMatter: this.#query.mayMatter }
    let title: Entry | undefined
    try {
      for await (const entries of new Transcript(log, options, this.#job).read()) {
        for (const entry of entries) {
          if (entry.kind === 'title') title = entry
          else if (entry.kind !== 'gap') look(entry)
        }
      }
    } catch (error) {
      this.#job.survive(error, msg('search.unfinished', { id: log.header.id }))
    }
    return title
  }

  /** Keeps the latest, and one more to tell that there are more. */
  #addHit(hits: Hit[], entry: Entry, place: Place | null): void {
    const line = this.#query.findIn(entry)
    if (line !== undefined) hits.push({ kind: entry.kind, time: entry.time, line, place })
    if (hits.length > this.#maxHits + 1) hits.shift()
  }
}

/** Finds words in what people wrote and read. In a repository it covers every origin and snapshot. */
export function search(options: SearchOptions): Promise<SearchResult> {
  return runJob(options, async (job) => {
    const searcher = new Searcher(options, job)
    const { selection = {} } = options
    const ofHistory = await withHistory(options, selection, job, (source, history) => searcher.run(source, history))
    return ofHistory ?? withChosen(options, selection, job, (source) => searcher.run(source))
  })
}
