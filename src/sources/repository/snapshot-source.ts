import type { LogFacts } from '../../dsh/log/facts.js'
import type { OpenFile } from '../../dsh/log/live-log.js'
import { readFacts } from '../../dsh/log/read-facts.js'
import { type Catalog, filesOf, formatOf, type LogEntry, withoutFiles } from '../catalog.js'
import { attachmentUses } from '../describe.js'
import { attachmentFile, StoredSource } from '../source.js'
import type { Text } from '../../messages/message.js'
import type { Chunks, Reading } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { count } from '../../system/words.js'
import type { FileFault } from './format/fault.js'
import { FetchedRanges } from './format/fetched-ranges.js'
import type { Packs, RangeFaults } from './format/packs.js'
import { keyOf, lengthOf, type Range } from './format/range.js'
import type { Content } from './format/records.js'
import { catalogOf, rangesOf, type Snapshot } from './format/snapshot.js'

/** What can still be had of a log whose ranges are not all sound. */
export interface Salvage {
  fault: FileFault
  /** Absent if that is no more than its header. */
  start?: { log: LogEntry; content: Content; facts: LogFacts }
}

export class SnapshotSource extends StoredSource {
  readonly location: string
  readonly isRemote: boolean
  catalog: Catalog
  readonly contents: Map<string, Content>
  readonly #packs: Packs
  readonly #letGo: (() => void) | undefined
  #fetched: FetchedRanges | undefined

  /** The packs are held open until `close`, so that a prune cannot take them away. */
  constructor(packs: Packs, snapshot: Snapshot) {
    super()
    const { origin } = packs
    this.location = `snapshot ${snapshot.ref.id} of ${origin.store.location}`
    this.isRemote = origin.store.isRemote
    this.catalog = catalogOf(snapshot)
    this.contents = new Map(snapshot.records.contents)
    this.#packs = packs
    this.#letGo = origin.store.hold?.(packs.names.map((name) => origin.pathOf(name)))
  }

  open(file: string, reading?: Reading): OpenFile | undefined {
    const ranges = this.contents.get(file)?.ranges
    return ranges && { size: lengthOf(ranges), chunks: this.#read(ranges, reading) }
  }

  factsOf(file: string): LogFacts | undefined {
    return this.contents.get(file)?.facts
  }

  damaged(cause: Text): PackError {
    return new PackError(
      'bad-repository',
      `The ${this.location} cannot be restored: ${cause}.`,
      '`dsh-pack verify` shows which snapshots are whole.',
    )
  }

  /** Rot in a pack costs a log what it gained from that night on, and costs other sessions nothing. */
  override async prepare(job: Job): Promise<void> {
    const names = [
      ...filesOf(this.catalog).map(({ file }) => file),
      ...attachmentUses(this).map(({ ref }) => attachmentFile(ref.sha256)),
    ]
    const wanted = names.flatMap((file) => this.contents.get(file) ?? [])
    const faults = await this.check(rangesOf(wanted), job)
    if (faults.size === 0) return

    const sessions = []
    for (const session of this.catalog.sessions) {
      const logs = []
      for (const log of session.logs) logs.push(await this.#cutAtRot(log, faults, job))
      sessions.push({ ...session, logs })
    }
    for (const { file } of wanted) {
      const fault = firstFault(this.contents.get(file)?.ranges ?? [], faults)
      if (!fault) continue
      this.contents.delete(file)
      job.problems.push(this.#packs.origin.problemOf(fault, `So ${file} is left out.`))
    }
    this.catalog = withoutFiles({ ...this.catalog, sessions }, (file) => !this.contents.has(file))
  }

  /** A remote's ranges are kept, so that checking or reading them again costs nothing. */
  check(ranges: Range[], job: Job): Promise<RangeFaults> {
    if (!this.isRemote) return this.#packs.check(ranges, 'Checking', job)
    this.#fetched ??= new FetchedRanges(this.#packs)
    return this.#fetched.fetch(ranges, job)
  }

  /** Undefined if the log is sound. `faults` come from `check`. */
  async salvage(log: LogEntry, { file, ranges }: Content, faults: RangeFaults): Promise<Salvage | undefined> {
    const fault = firstFault(ranges, faults)
    if (!fault) return undefined
    const firstRotten = ranges.findIndex((range) => faults.has(keyOf(range)))
    const sound = ranges.slice(0, firstRotten)
    if (sound.length <= 1) return { fault }
    const facts = await readFacts(this.#read(sound), formatOf(this.catalog, log))
    return { fault, start: { log: { ...log, size: facts.size }, content: { file, ranges: sound, facts }, facts } }
  }

  close(): void {
    this.#fetched?.close()
    this.#letGo?.()
  }

  async #cutAtRot(log: LogEntry, faults: RangeFaults, job: Job): Promise<LogEntry> {
    const content = this.contents.get(log.file)
    const salvage = content && (await this.salvage(log, content, faults))
    if (!salvage) return log
    const { fault, start } = salvage
    const session = log.header.id
    const effect = start
      ? `So session ${session} has only its first ${count(start.facts.turns, 'turn')}, of ${content.facts?.turns}.`
      : `So the log of session ${session} is left out.`
    const advice = '`dsh-pack verify` shows which snapshots are whole.'
    job.problems.push({ ...this.#packs.origin.problemOf(fault, `${effect} ${advice}`), session })
    if (start) this.contents.set(log.file, start.content)
    else this.contents.delete(log.file)
    return start?.log ?? log
  }

  #read(ranges: Range[], reading?: Reading): Chunks {
    const fetched = this.#fetched
    if (fetched && ranges.every((range) => fetched.has(range))) return fetched.read(ranges, reading)
    return this.#packs.read(ranges, (fault) => this.damaged(this.#packs.origin.explain(fault)), reading)
  }
}

function firstFault(ranges: Range[], faults: RangeFaults): FileFault | undefined {
  return ranges.map((range) => faults.get(keyOf(range))).find(Boolean)
}
