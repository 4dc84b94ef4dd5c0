// What restore and move have in common: sessions arrive in folders, and the storages follow.
import { logSteps } from '../../changes/log-steps.js'
import type { Group } from '../../changes/plan.js'
import { cacheGroups, registryGroups } from '../../changes/storage-steps.js'
import { withFigures } from '../../dsh/storage/cache-figures.js'
import { cacheFor, generationsOf, type KnownLog, lastSeqIn, type SessionCache } from '../../dsh/storage/cache-record.js'
import type { CacheEntry } from '../../dsh/storage/cache.js'
import type { Replacement } from '../../session/compare-logs.js'
import type { LogFile } from '../../dsh/inventory.js'
import { admit, type Arrival } from '../../dsh/storage/registry-edit.js'
import type { Registry } from '../../dsh/storage/registry.js'
import { rewriteLog } from '../../session/rewrite.js'
import { byVersion } from '../../dsh/sessions.js'
import type { Job, Reporter } from '../../system/job.js'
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
  staying?: KnownLog[]
  /** From copies of the same history as the logs. */
  cache: CacheEntry[]
  /** Where a folder that the session changed into is now. */
  mapInner: (folder: string) => string
  irreplaceable?: boolean
}

export class Draft {
  readonly target: Target
  readonly arrivals: Arrival[] = []
  readonly #groups: Group[] = []
  readonly #records = new Map<string, SessionCache>()
  readonly #generations = new Map<string, KnownLog[]>()

  readonly #report: Reporter

  constructor(target: Target, report: Reporter) {
    this.target = target
    this.#report = report
  }

  install({ id, cwd, logs, retitled, outgoing, staying = [], cache, mapInner, irreplaceable }: Installation): void {
    const written = logs.map(({ log, facts, rename }) => ({
      ...rewriteLog(log, facts, { cwd, mapDirectory: mapInner, rename }),
      copy: log,
    }))
    if (retitled) {
      const { log, facts, rename } = retitled
      written.push({ ...rewriteLog(log, facts, { cwd, rename }), copy: log })
    }
    this.#groups.push({ session: id, irreplaceable, steps: logSteps(this.target.state.root, outgoing, written) })
    this.cache(id, [...written, ...staying], cache)
  }

  cache(id: string, logs: KnownLog[], entries: CacheEntry[]): void {
    // The row that shows it is dropped here, so this is the last chance to say so.
    if (
      logs.length === 1 &&
      entries.some(({ record }) => generationsOf(record, logs)[0] && lastSeqIn(record) > logs[0]!.facts.lastSeq)
    )
      this.#report.notes.push(
        `Session ${id}: DSH's cache has seen later events than its log holds, so the log may have lost its end.`,
      )
    const generations = logs.toSorted((a, b) => byVersion(a.header, b.header))
    this.#records.set(id, cacheFor(generations, entries))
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
    const admitted = admit(registry, this.arrivals)
    const isNeeded = state.registry.value !== undefined || this.arrivals.some(({ home, mark }) => home ?? mark)
    return [...this.#groups, ...(isNeeded ? registryGroups(state, admitted) : []), ...cacheGroups(state, this.#records)]
  }
}
