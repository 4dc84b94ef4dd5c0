// What restore, sync and move have in common: sessions arrive in folders, and the storages follow.
import { logSteps } from '../../changes/log-steps.js'
import type { Group, Step } from '../../changes/plan.js'
import { cacheGroups, registryGroups } from '../../changes/storage-steps.js'
import { byVersion } from '../../dsh/layout.js'
import { LogFile } from '../../dsh/log-file.js'
import type { Header } from '../../dsh/log/header.js'
import type { AnyLog, Log } from '../../dsh/log/log.js'
import { withFigures } from '../../dsh/storage/cache-figures.js'
import { cacheFor, generationsOf, lastSeqIn, type SessionCache } from '../../dsh/storage/cache-record.js'
import type { CacheEntry } from '../../dsh/storage/cache.js'
import { admit, type Arrival, type Home, setMarks, setTitles, withHomes } from '../../dsh/storage/registry-edit.js'
import type { Mark, Registry } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import type { Replacement } from '../../session/compare-logs.js'
import { rewriteLog } from '../../session/rewrite.js'
import { flatten, keyBy, unique } from '../../system/collections.js'
import type { Job, Reporter } from '../../system/job.js'
import type { ArrivalMender } from './mend-arrivals.js'
import { type LocalCopy, localCopyOf } from './local-copy.js'
import type { Target } from './target.js'

export interface SessionOutcome {
  id: string
  title: string | null
  action: 'add' | 'advance' | 'heal' | 'replace' | 'fork' | 'keep' | 'conflict' | 'skip' | 'move'
  reason: string
  /** Its folder at the source, and here. */
  from: string | null
  to: string | null
  /** Where both copies were kept: the id of the one that became a fork. */
  fork?: string
}

export interface Installation {
  id: string
  cwd: string | undefined
  logs: Replacement[]
  /** A local generation that only gains a title. */
  retitled?: Replacement
  /** The generations of `copyOf` that the logs take the place of. */
  outgoing: AnyLog[]
  /** Local generations that stay. */
  staying?: Log[]
  /** From copies of the same history as the logs. */
  cache: CacheEntry[]
  /** Where a folder that the session changed into is now. */
  mapInner: (folder: string) => string
  irreplaceable?: boolean
}

/** What is to become of one session's logs. */
export interface StagedSession {
  cwd: string | undefined
  /** The files of the root that go. */
  outgoing: LogFile[]
  written: Log[]
  irreplaceable?: boolean
}

/**
 * What arrives in a root, as data. Several sources can be merged into it, since each meets the sessions as the earlier
 * ones left them. `groups` makes file steps of it; a caller inside a running DSH applies the fields in its own way.
 */
export class Draft {
  readonly target: Target
  readonly staged = new Map<string, StagedSession>()
  arrivals: Arrival[] = []
  readonly emptyWorkspaces: Home[] = []
  /** Marks to set or to clear, whatever is there. */
  readonly marks = new Map<string, Mark | undefined>()
  /** New titles of workspaces, by their paths. */
  readonly titles = new Map<string, string>()
  /** Mends an arriving log that DSH would refuse. */
  mender: ArrivalMender | undefined
  /** The steps that keep the originals of mended logs, by path. */
  readonly setAside = new Map<string, Step>()
  readonly #records = new Map<string, SessionCache>()
  readonly #generations = new Map<string, Log[]>()

  readonly #report: Reporter

  constructor(target: Target, report: Reporter) {
    this.target = target
    this.#report = report
  }

  /** What the root would have of a session. */
  async copyOf(id: string): Promise<LocalCopy | undefined> {
    const found = await localCopyOf(this.target, id)
    const staged = this.staged.get(id)
    if (!staged) return found
    const staying = found?.logs.filter((log) => !staged.outgoing.some((file) => file === log)) ?? []
    return { logs: [...staying, ...staged.written].sort(byVersion), place: { cwd: staged.cwd } }
  }

  cacheOf(id: string, suffices?: (entry: CacheEntry) => boolean): CacheEntry[] {
    const made = this.#records.get(id)
    return made ? unique([made.newest, made.oldest]) : this.target.state.cache.entriesOf(id, suffices)
  }

  /** A header of each session that the root would have. */
  headers(): Header[] {
    const logs = [...this.target.sessions.values(), ...[...this.staged.values()].map(({ written }) => written)]
    const headers = flatten<Log[], Header>(logs, (each) => each.map(({ header }) => header))
    return [...keyBy(headers, ({ id }) => id).values()]
  }

  async install(installation: Installation): Promise<void> {
    const { id, cwd, logs, retitled, outgoing, staying = [], cache, mapInner, irreplaceable } = installation
    let written: Log[] = []
    let entries = cache
    for (const { log, ...title } of logs) written.push(await rewriteLog(log, { cwd, mapDirectory: mapInner, ...title }))
    const isTopArriving = !retitled && written.some(({ version }) => staying.every((log) => log.version < version))
    if (this.mender && isTopArriving) {
      const { logs, isRewritten, steps } = await this.mender.mend(written)
      written = logs
      if (isRewritten) entries = []
      for (const step of steps) this.setAside.set(step.path, step)
    }
    if (retitled) {
      const { log, ...title } = retitled
      written.push(await rewriteLog(log, { cwd, ...title }))
    }
    const earlier = this.staged.get(id) ?? { outgoing: [], written: [], irreplaceable: undefined }
    const files = outgoing.filter((log) => !earlier.written.some((each) => each === log))
    this.staged.set(id, {
      cwd,
      outgoing: [...earlier.outgoing, ...files.filter((log) => log instanceof LogFile)],
      written: [...earlier.written.filter((log) => !outgoing.includes(log)), ...written],
      irreplaceable: irreplaceable ?? earlier.irreplaceable,
    })
    await this.cache(id, [...written, ...staying], entries)
  }

  /** Drops all that was planned for these sessions. */
  discard(ids: Set<string>): void {
    for (const id of ids) for (const planned of [this.staged, this.marks, this.#records]) planned.delete(id)
    this.arrivals = this.arrivals.filter(({ id }) => !ids.has(id))
  }

  async cache(id: string, logs: Log[], entries: CacheEntry[]): Promise<void> {
    // The row that shows it is dropped here, so this is the last chance to say so.
    if (await hasCacheSeenMore(logs, entries)) this.#report.notes.push(msg('restore.maybe-cut-short', { id }))
    const generations = logs.toSorted(byVersion)
    this.#records.set(id, await cacheFor(generations, entries))
    this.#generations.set(id, generations)
  }

  /** Gives each record that came without them its session's last use, turns and tokens. */
  async addFigures(job: Job): Promise<void> {
    for (const [id, cache] of this.#records) {
      this.#records.set(id, await withFigures(cache, this.#generations.get(id) ?? []))
      await job.advance()
    }
  }

  /** The registry as it would be. */
  registry(before: Registry = this.target.registry): Registry {
    const admitted = withHomes(admit(before, this.arrivals), this.emptyWorkspaces)
    return setTitles(setMarks(admitted, this.marks), this.titles)
  }

  /** `records` replaces those of the aggregate cache. */
  groups(before?: Registry, records?: Map<string, unknown>): Group[] {
    const { state } = this.target
    const logGroups = [...this.staged].map(([session, { outgoing, written, irreplaceable }]) => ({
      session,
      irreplaceable,
      steps: logSteps(state.path, outgoing, written),
    }))
    const isNeeded =
      state.registry.value !== undefined ||
      this.marks.size > 0 ||
      this.emptyWorkspaces.length > 0 ||
      this.arrivals.some(({ home, mark }) => home ?? mark)
    return [
      ...[...this.setAside.values()].map((step) => ({ steps: [step] })),
      ...logGroups,
      ...(isNeeded ? registryGroups(state, this.registry(before)) : []),
      ...cacheGroups(state, this.#records, records),
    ]
  }
}

async function hasCacheSeenMore([log, ...others]: Log[], entries: CacheEntry[]): Promise<boolean> {
  if (!log || others.length > 0) return false
  const { lastSeq } = await log.facts()
  return entries.some(({ record }) => generationsOf(record, [log]).length > 0 && lastSeqIn(record) > lastSeq)
}
