import nodePath from 'node:path'
import { type AttachmentRef, attachmentPaths, attachmentState } from '../../dsh/attachments.js'
import type { LogFacts } from '../../dsh/log/facts.js'
import { familyFolders } from '../../dsh/family-folders.js'
import type { KnownHeader } from '../../dsh/inventory.js'
import { AGGREGATE_CACHE, inRoot, refuseSqliteRoot, REGISTRY, requireRoot } from '../../dsh/layout.js'
import { type LiveLog, type OpenFile, openLiveLog } from '../../dsh/log/live-log.js'
import { readRootState, type RootState } from '../../dsh/root-state.js'
import type { Text } from '../../messages/message.js'
import { keyBy } from '../../system/collections.js'
import { mapConcurrently } from '../../system/concurrency.js'
import type { Job } from '../../system/job.js'
import { isAbsoluteOn } from '../../system/paths.js'
import { fingerprintOf, readFile, statOf, unlessMissing } from '../../system/read.js'
import { type Catalog, formatOf, logsOf, type SessionEntry } from '../catalog.js'
import { cacheEntriesOf, catalogOfRoot, type CatalogUse } from './root-catalog.js'
import { namedBy, needsDetails, select, type Selection } from '../select.js'
import type { Source } from '../source.js'

export interface RootReading {
  selection?: Selection
  /** The sessions are only described. Logs that the cache does not know are decoded, for their titles and turns. */
  toList?: boolean
  /** For a backup: fingerprint every file, and read none that has not changed since this catalog. */
  since?: Pick<Catalog, 'sessions'> & { cacheFingerprint?: string }
}

/** The sessions of a root, read without writing to it. DSH may be running. */
export class RootSource implements Source {
  readonly location: string
  catalog: Catalog
  readonly #state: RootState
  readonly #facts = new Map<string, LogFacts>()

  private constructor(state: RootState, use: CatalogUse) {
    this.location = state.root
    this.catalog = catalogOfRoot(state, use)
    this.#state = state
  }

  static async open(root: string, job: Job, reading: RootReading = {}): Promise<RootSource> {
    requireRoot(root)
    refuseSqliteRoot(root)
    const { selection = {}, since, toList = false } = reading
    const source = new RootSource(await readState(root, job, reading), { withFingerprints: !!since, toList })
    if (needsDetails(selection)) await source.#readDetails(since, { decodesUnknown: true }, job)
    source.catalog = select(source, selection)
    if (!needsDetails(selection)) await source.#readDetails(since, { decodesUnknown: toList }, job)

    const { registry, cache } = source.#state
    const report = (path: string, cause: Text, loss: string): void => {
      const message = `${inRoot(root, path)} is damaged, so ${loss} are left out: ${cause}. Run \`dsh-pack doctor\`.`
      job.problems.push({ code: 'bad-storage', message, path })
    }
    if (registry.fault) report(REGISTRY, registry.fault, 'workspace titles and archived and pinned marks')
    if (cache.fault) report(AGGREGATE_CACHE, cache.fault, 'its statistics')
    return source
  }

  /** Changes whenever the aggregate cache may have. */
  get cacheFingerprint(): string {
    return this.#state.cache.aggregateFingerprint
  }

  get hasRegistryFault(): boolean {
    return this.#state.registry.fault !== undefined
  }

  open(file: string): LiveLog | undefined {
    return unlessMissing(() => openLiveLog(inRoot(this.location, file)))
  }

  hasAttachment(ref: AttachmentRef): boolean {
    return attachmentPaths(ref).some((path) => statOf(inRoot(this.location, path)))
  }

  async openAttachment(ref: AttachmentRef): Promise<OpenFile | 'missing' | 'altered'> {
    let found: 'missing' | 'altered' = 'missing'
    for (const path of attachmentPaths(ref)) {
      const state = await attachmentState(this.location, path, ref.sha256)
      if (state === 'altered') found = state
      if (state !== 'whole') continue
      const { size } = statOf(inRoot(this.location, path))!
      return { size, chunks: readFile(inRoot(this.location, path), 0, size) }
    }
    return found
  }

  factsOf(file: string): LogFacts | undefined {
    return this.#facts.get(file)
  }

  async #readDetails(
    since: RootReading['since'],
    { decodesUnknown }: { decodesUnknown: boolean },
    job: Job,
  ): Promise<void> {
    const { cache } = this.#state
    const earlier = keyBy(since?.cacheFingerprint === this.cacheFingerprint ? since.sessions : [], ({ id }) => id)
    for (const session of this.catalog.sessions) {
      if (since) session.cacheFingerprint = `${cache.fingerprintOf(session.id)}/${session.logs.length}`
      const known = earlier.get(session.id)
      const isUnchanged = known && known.cacheFingerprint === session.cacheFingerprint && known.cache.length > 0
      session.cache = isUnchanged ? known.cache : cacheEntriesOf(cache, session)
      if (job.isBreathDue) await job.advance()
    }
    const unknown = decodesUnknown ? this.catalog.sessions.filter((session) => session.cache.length === 0) : []
    await mapConcurrently(unknown, 8, (session) => this.#decode(session, job))
  }

  async #decode(session: SessionEntry, job: Job): Promise<void> {
    const { readFacts } = await import('../../dsh/log/read-facts.js')
    const log = session.logs.at(-1)!
    const chunks = this.open(log.file)?.chunks
    if (chunks) this.#facts.set(log.file, await readFacts(job.track(chunks), formatOf(this.catalog, log)))
  }
}

async function readState(root: string, job: Job, { selection = {}, since }: RootReading): Promise<RootState> {
  const isNamed = namedBy(selection)
  if (isNamed) {
    const family = await readRootState(root, job, { narrow: (folders) => familyFolders(root, folders, isNamed, job) })
    // Whether another system's folder counts as gone depends on the rest of the root.
    if (family.logs.every(({ header }) => header?.cwd === undefined || isAbsoluteOn(nodePath, header.cwd)))
      return family
  }
  return readRootState(root, job, { known: since?.sessions.length ? knownHeaders(since) : undefined })
}

function knownHeaders(since: Pick<Catalog, 'sessions'>): KnownHeader {
  const logs = keyBy(logsOf(since), ({ file }) => file)
  return (path, stats) => {
    const log = logs.get(path)
    return log?.fingerprint === fingerprintOf(stats) ? log : undefined
  }
}
