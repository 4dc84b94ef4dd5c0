// What restore and move have in common: sessions arrive in folders, and the storages follow.
import { logSteps } from '../../changes/log-steps.js'
import type { Group } from '../../changes/plan.js'
import { cacheGroups, registryGroups } from '../../changes/storage-steps.js'
import { byVersion } from '../../dsh/layout.js'
import type { LogFile } from '../../dsh/log-file.js'
import type { Log } from '../../dsh/log/log.js'
import { withFigures } from '../../dsh/storage/cache-figures.js'
import { cacheFor, generationsOf, lastSeqIn, type SessionCache } from '../../dsh/storage/cache-record.js'
import type { CacheEntry } from '../../dsh/storage/cache.js'
import { admit, type Arrival, type Home, withHomes } from '../../dsh/storage/registry-edit.js'
import type { Registry } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import type { Replacement } from '../../session/compare-logs.js'
import { rewriteLog } from '../../session/rewrite.js'
import type { Job, Reporter } from '../../system/job.js'
import type { ArrivalMender } from './mend-arrivals.js'
import type { Target } from './target.js'

export interface SessionOutcome {
  id: string
  title: string | null
  action: 'add' | 'advance' | 'heal' | 'replace' | 'keep' | 'conflict' | 'skip' | 'move'
  reason: string
  /** Its folder at the source, and here. */
  from: string | null
  to: string | null
}

export interface Installation {
  id: string
  cwd: string | undefined
  logs: Replacement[]
  /** A local generation that only gains a title. */
  retitled?: Replacement
  /** Local files that the logs take the place of. */
  outgoing: LogFile[]
  /** Local generations that stay. */
  staying?: Log[]
  /** From copies of the same history as the logs. */
  cache: CacheEntry[]
  /** Where a folder that the session changed into is now. */
  mapInner: (folder: string) => string
  irreplaceable?: boolean
}

export class Draft {
  readonly target: Target
  readonly arrivals: Arrival[] = []
  readonly emptyWorkspaces: Home[] = []
  readonly #groups: Group[] = []
  readonly #records = new Map<string, SessionCache>()
  readonly #generations = new Map<string, Log[]>()

  readonly #report: Reporter

  readonly #mender: ArrivalMender | undefined

  /** With a `mender`, an arriving log that DSH would refuse is mended. */
  constructor(target: Target, report: Reporter, mender?: ArrivalMender) {
    this.#mender = mender
    this.target = target
    this.#report = report
  }

  async install(installation: Installation): Promise<void> {
    const { id, cwd, logs, retitled, outgoing, staying = [], cache, mapInner, irreplaceable } = installation
    let written: Log[] = []
    let entries = cache
    for (const { log, rename } of logs) written.push(await rewriteLog(log, { cwd, mapDirectory: mapInner, rename }))
    const isTopArriving = !retitled && written.some(({ version }) => staying.every((log) => log.version < version))
    if (this.#mender && isTopArriving) {
      const { logs, isRewritten, steps } = await this.#mender.mend(written)
      written = logs
      if (isRewritten) entries = []
      if (steps.length > 0) this.#groups.push({ steps })
    }
    if (retitled) written.push(await rewriteLog(retitled.log, { cwd, rename: retitled.rename }))
    this.#groups.push({ session: id, irreplaceable, steps: logSteps(this.target.state.path, outgoing, written) })
    await this.cache(id, [...written, ...staying], entries)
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

  groups(registry: Registry = this.target.registry): Group[] {
    const { state } = this.target
    const admitted = withHomes(admit(registry, this.arrivals), this.emptyWorkspaces)
    const isNeeded =
      state.registry.value !== undefined ||
      this.emptyWorkspaces.length > 0 ||
      this.arrivals.some(({ home, mark }) => home ?? mark)
    return [...this.#groups, ...(isNeeded ? registryGroups(state, admitted) : []), ...cacheGroups(state, this.#records)]
  }
}

async function hasCacheSeenMore([log, ...others]: Log[], entries: CacheEntry[]): Promise<boolean> {
  if (!log || others.length > 0) return false
  const { lastSeq } = await log.facts()
  return entries.some(({ record }) => generationsOf(record, [log]).length > 0 && lastSeqIn(record) > lastSeq)
}
