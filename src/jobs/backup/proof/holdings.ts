// Shows, from the snapshots themselves, whether what an older one holds is in newer ones too.
import { holdsWorkOf as holdsMarksOf, readWorkMarks } from '../../../dsh/log/work-marks.js'
import { isTorn } from '../../../dsh/log/facts.js'
import { spareLogOf } from '../../../session/spare-copies.js'
import type { SnapshotRef } from '../../../sources/repository/format/names.js'
import type { Packs } from '../../../sources/repository/format/packs.js'
import { hasSameBytes, keyOf, type Range } from '../../../sources/repository/format/range.js'
import type { Content } from '../../../sources/repository/format/records.js'
import type { Snapshot } from '../../../sources/repository/format/snapshot.js'
import {
  continues,
  isWhole,
  logOfStored,
  sharesRanges,
  standIns,
  type StoredFile,
} from '../../../sources/repository/format/stored-file.js'
import { append } from '../../../system/collections.js'
import { hasCode } from '../../../system/errors.js'
import type { Job } from '../../../system/job.js'
import { attachmentsAmong, type Contents, filesAmong, logsAmong, sideFilesAmong, straysAmong } from './files.js'
import { withoutIdleEnd } from './idle-end.js'
import { HeldLists, type Label } from './lists.js'
import { HeldSetup, setupFilesAmong, type StoredSetupFile } from './setup.js'
import { holdsWorkOf } from './work.js'

/** What one snapshot has that no newer one is shown to have. */
export interface Lack {
  files: StoredFile[]
  attachments: number
  labels: Label[]
  /** The paths of set-up files. */
  setup: string[]
  /** The snapshots that hold the rest. */
  witnesses: Set<SnapshotRef>
}

export function lacksAnything({ files, attachments, labels, setup }: Lack): boolean {
  return files.length > 0 || attachments > 0 || labels.length > 0 || setup.length > 0
}

/**
 * What the snapshots that stay hold between them. They are added newest first, and only a newer one vouches for an
 * older one, so two prunes that run at once cannot each delete the other's witness.
 */
export class Holdings {
  readonly #packs: Packs
  readonly #job: Job
  /**
   * Snapshots share most of their records, and a record that stays needs no further proof. This has the newest snapshot
   * with all its bytes, so that few have to be opened as witnesses.
   */
  readonly #holderOfRecord = new WeakMap<Content, SnapshotRef>()
  /** It holds nearly everything, so its logs are looked up as they are needed rather than indexed. */
  #newest: Snapshot | undefined
  readonly #filesBySession = new Map<string, StoredFile[]>()
  /** By `keyOfSideFile`. */
  readonly #sideFiles = new Map<string, StoredFile[]>()
  readonly #attachments = new Map<string, { snapshot: SnapshotRef; ranges: Range[] }[]>()
  readonly #lists = new HeldLists()
  readonly #setup = new HeldSetup()
  readonly #soundRanges = new Set<string>()

  constructor(packs: Packs, job: Job) {
    this.#packs = packs
    this.#job = job
  }

  /** Returns the records that no newer snapshot had. */
  add(snapshot: Snapshot): Iterable<Content> {
    const contents = this.#newest ? this.#addOlder(snapshot) : this.#addNewest(snapshot)
    for (const file of sideFilesAmong(snapshot, contents)) append(this.#sideFiles, keyOfSideFile(file), file)
    for (const { file, ranges } of attachmentsAmong(contents))
      append(this.#attachments, file, { snapshot: snapshot.ref, ranges })
    for (const file of setupFilesAmong(snapshot, contents)) this.#setup.add(file)
    this.#lists.add(snapshot)
    return contents.values()
  }

  #addNewest(snapshot: Snapshot): Contents {
    const { contents } = snapshot.records
    this.#newest = snapshot
    for (const file of straysAmong(snapshot, contents)) append(this.#filesBySession, file.session, file)
    return contents
  }

  #addOlder(snapshot: Snapshot): Contents {
    const contents = this.unheld(snapshot)
    for (const content of contents.values()) this.#holderOfRecord.set(content, snapshot.ref)
    for (const file of filesAmong(snapshot, contents)) {
      const newer = this.holdersOf(file).find((holder) => sharesRanges(holder, file))
      const content = contents.get(file.file)
      if (!newer) append(this.#filesBySession, file.session, file)
      else if (newer.log && file.log && content) this.#holderOfRecord.set(content, newer.snapshot)
    }
    return contents
  }

  /** The other copies of a log's generation or, for a stray, every file of its session. */
  holdersOf({ session, log }: StoredFile): StoredFile[] {
    const newest = this.#newest
    const entry = newest?.records.sessions.get(session)
    const newestLogs = newest && entry ? logsAmong(newest, entry, newest.records.contents) : []
    const files = [...newestLogs, ...(this.#filesBySession.get(session) ?? [])]
    return log ? files.filter((each) => each.log?.header.version === log.header.version) : files
  }

  /** What would be lost with a snapshot that is older than all that were added. */
  async lackOf(snapshot: Snapshot): Promise<Lack> {
    const lack: Lack = { files: [], attachments: 0, labels: [], setup: [], witnesses: new Set() }
    for (const label of this.#lists.labelsOf(snapshot)) {
      if (label.witness) lack.witnesses.add(label.witness)
      else lack.labels.push(label)
    }
    const contents = this.unheld(snapshot, lack.witnesses)
    for (const file of filesAmong(snapshot, contents)) {
      const witness = await this.#witnessOfFile(file)
      if (witness) lack.witnesses.add(witness)
      else lack.files.push(file)
      await this.#job.advance()
    }
    for (const file of sideFilesAmong(snapshot, contents)) {
      const witness = await this.#witnessOfSideFile(file)
      if (witness === undefined) lack.files.push(file)
      else if (witness !== 'unneeded') lack.witnesses.add(witness)
      await this.#job.advance()
    }
    for (const content of attachmentsAmong(contents)) {
      const witness = await this.#witnessOfAttachment(content)
      if (witness) lack.witnesses.add(witness)
      else lack.attachments++
    }
    for (const file of setupFilesAmong(snapshot, contents)) {
      const witness = await this.#witnessOfSetupFile(file)
      if (witness) lack.witnesses.add(witness)
      else lack.setup.push(file.entry.path)
    }
    return lack
  }

  /** The records that no snapshot that stays shares, by file. Those that share the others are added to `witnesses`. */
  unheld({ records }: Snapshot, witnesses?: Set<SnapshotRef>): Map<string, Content> {
    const unheld = new Map<string, Content>()
    for (const content of records.contents.values()) {
      const isInNewest = this.#newest?.records.contents.get(content.file) === content
      const holder = isInNewest ? this.#newest?.ref : this.#holderOfRecord.get(content)
      if (holder) witnesses?.add(holder)
      else unheld.set(content.file, content)
    }
    return unheld
  }

  async #witnessOfFile(file: StoredFile): Promise<SnapshotRef | undefined> {
    const holders = this.holdersOf(file)
    for (const holder of holders) {
      if (!isSameKind(holder, file) || !continues(holder, file)) continue
      // Restore gives a log up to its first rot, but a stray only if all of it is sound.
      const relied = file.log ? standIns(holder.ranges, file.ranges) : holder.ranges
      if (await this.#areSound(relied)) return holder.snapshot
    }
    for (const holder of holders) {
      const start = await withoutIdleEnd(file, holder, this.#packs)
      if (start && (await this.#areSound(standIns(holder.ranges, start.ranges)))) return holder.snapshot
      if (await this.#holdsWork(holder, file)) return holder.snapshot
    }
    return undefined
  }

  /** Only a copy of the log needs one. Any other file beside a log is its plugin's to change or delete. */
  async #witnessOfSideFile(file: StoredFile): Promise<SnapshotRef | 'unneeded' | undefined> {
    const twins = this.#sideFiles.get(keyOfSideFile(file))?.filter((twin) => continues(twin, file)) ?? []
    const same = twins.find((twin) => twin.ranges.length === file.ranges.length && sharesRanges(twin, file))
    if (same) return same.snapshot
    try {
      const spare = await spareLogOf(logOfStored(file, this.#packs), file.session)
      if (!spare) return 'unneeded'
      for (const twin of twins) if (await this.#areSound(twin.ranges)) return twin.snapshot
      const marks = await readWorkMarks(spare)
      // The turns that follow damage show only in its frames.
      if (marks.facts.fault || isTorn(marks.facts))
        return await this.#witnessOfFile({ ...file, compressed: spare.compressed })
      for (const holder of this.holdersOf(file).filter(isWhole))
        if (holdsMarksOf(await readWorkMarks(logOfStored(holder, this.#packs)), marks)) return holder.snapshot
    } catch (error) {
      if (!hasCode(error, 'bad-repository')) throw error
    }
    return undefined
  }

  async #witnessOfSetupFile(file: StoredSetupFile): Promise<SnapshotRef | undefined> {
    for (const holder of this.#setup.holdersOf(file)) if (await this.#areSound(holder.ranges)) return holder.snapshot
    return undefined
  }

  async #witnessOfAttachment({ file, ranges }: Content): Promise<SnapshotRef | undefined> {
    for (const holder of this.#attachments.get(file) ?? []) {
      const hasBytes = ranges.every((range, at) => hasSameBytes(range, holder.ranges[at]))
      if (hasBytes && (await this.#areSound(standIns(holder.ranges, ranges)))) return holder.snapshot
    }
    return undefined
  }

  /** For copies whose bytes differ, which have to be read. If either cannot be, nothing is shown. */
  async #holdsWork(holder: StoredFile, file: StoredFile): Promise<boolean> {
    try {
      // A comparison can end before the last checksum of the holder has been seen.
      return (await holdsWorkOf(holder, file, this.#packs)) && (await this.#areSound(holder.ranges))
    } catch (error) {
      if (hasCode(error, 'bad-repository')) return false
      throw error
    }
  }

  async #areSound(ranges: Range[]): Promise<boolean> {
    const unknown = ranges.filter((range) => !this.#soundRanges.has(keyOf(range)))
    if (unknown.length > 0 && (await this.#packs.check(unknown, 'Checking', this.#job)).size > 0) return false
    for (const range of unknown) this.#soundRanges.add(keyOf(range))
    return true
  }
}

/** Both are logs, or both are strays. */
function isSameKind(left: StoredFile, right: StoredFile): boolean {
  return (left.log === undefined) === (right.log === undefined)
}

/** By its first bytes rather than its path, which a move or a rename changes. */
function keyOfSideFile({ session, ranges: [first] }: StoredFile): string {
  const [, , length, checksum] = first ?? []
  return `${session} ${length} ${checksum}`
}
