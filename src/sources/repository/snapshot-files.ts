import type { AttachmentRef } from '../../dsh/attachments.js'
import type { Header } from '../../dsh/log/header.js'
import type { AnyLog, Log } from '../../dsh/log/log.js'
import { msg, sentences, type Text } from '../../messages/message.js'
import type { Chunks, Reading } from '../../system/chunks.js'
import { flatten, unique } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { attachmentFile } from '../catalog/catalog.js'
import { fromCatalog, type StoredFiles } from '../catalog/from-catalog.js'
import { attachmentUses } from '../describe.js'
import { filesOf, logsOf, type Source, withoutFiles } from '../source.js'
import type { FileFault } from './format/fault.js'
import { FetchedRanges } from './format/fetched-ranges.js'
import type { Packs, RangeFaults } from './format/packs.js'
import { keyOf, lengthOf, type Range } from './format/range.js'
import type { Records } from './format/records.js'
import { catalogOf, type Snapshot } from './format/snapshot.js'
import { logOfStored, type StoredFile } from './format/stored-file.js'

/** The bytes of one snapshot. Its packs are held open until `close`, so that a prune cannot take them away. */
export class SnapshotFiles {
  readonly location: Text
  readonly #packs: Packs
  readonly #snapshot: Snapshot
  readonly #letGo: (() => void) | undefined
  #fetched: FetchedRanges | undefined

  constructor(packs: Packs, snapshot: Snapshot) {
    const { origin } = packs
    this.location = msg('repository.snapshot-of', { id: snapshot.ref.id, location: origin.store.location })
    this.#packs = packs
    this.#snapshot = snapshot
    this.#letGo = origin.store.hold?.(packs.names.map((name) => origin.pathOf(name)))
  }

  /** `records` may hold sessions of earlier snapshots too. */
  source(records = this.#snapshot.records): Source {
    const catalog = catalogOf({ head: this.#snapshot.head, records })
    const source = fromCatalog(catalog, this.#filesIn(records.contents))
    return { ...source, withoutRot: (chosen, job) => this.#withoutRot(chosen, records.contents, job) }
  }

  logOf(file: StoredFile): AnyLog {
    return logOfStored(file, this.#packs)
  }

  /** A remote's ranges are kept, so that checking or reading them again costs nothing. */
  check(ranges: Range[], job: Job): Promise<RangeFaults> {
    if (!this.#packs.origin.store.isRemote) return this.#packs.check(ranges, 'Checking', job)
    this.#fetched ??= new FetchedRanges(this.#packs)
    return this.#fetched.fetch(ranges, job)
  }

  /** Undefined if the log is sound. `start` is what can still be had, if that is more than its header. */
  async salvage<OwnHeader extends Header | undefined>(
    log: Log<OwnHeader>,
    ranges: Range[],
    faults: RangeFaults,
  ): Promise<{ fault: FileFault; start?: Log<OwnHeader> } | undefined> {
    const fault = firstFault(ranges, faults)
    if (!fault) return undefined
    const firstRotten = ranges.findIndex((range) => faults.has(keyOf(range)))
    const sound = ranges.slice(0, firstRotten)
    if (sound.length <= 1) return { fault }
    const start = log.with({ size: lengthOf(sound), read: (reading) => this.read(sound, reading) })
    await start.facts()
    return { fault, start }
  }

  close(): void {
    this.#fetched?.close()
    this.#letGo?.()
  }

  #filesIn(contents: Records['contents']): StoredFiles {
    const find: StoredFiles['find'] = (path) => {
      const content = contents.get(path)
      if (!content) return undefined
      const { ranges, facts } = content
      return { path, size: lengthOf(ranges), facts, read: (reading) => this.read(ranges, reading) }
    }
    return { location: this.location, find, damaged: (cause) => this.damaged(cause) }
  }

  /** Rot in a pack costs a log what it gained from that night on, and costs other sessions nothing. */
  async #withoutRot(chosen: Source, contents: Records['contents'], job: Job): Promise<Source> {
    const attachments = unique(attachmentUses(chosen).map(({ ref }) => attachmentFile(ref.sha256)))
    const names = [...filesOf(chosen).map(({ path }) => path), ...attachments]
    const rangesAt = (path: string): Range[] => contents.get(path)?.ranges ?? []
    const faults = await this.check(flatten(names, rangesAt), job)
    if (faults.size === 0) return chosen

    const cut = new Map<string, Log | undefined>()
    for (const log of logsOf(chosen)) {
      const salvage = await this.salvage(log, rangesAt(log.path), faults)
      if (!salvage) continue
      cut.set(log.path, salvage.start)
      this.#reportCut(log, salvage.start, salvage.fault, job)
    }
    const lost = new Set<string>()
    for (const path of names) {
      const fault = firstFault(rangesAt(path), faults)
      if (!fault || cut.get(path)) continue
      lost.add(path)
      if (!cut.has(path))
        job.problems.push(this.#packs.origin.problemOf(fault, msg('repository.file-left-out', { path })))
    }
    const sound = withoutFiles(
      chosen,
      ({ path }) => lost.has(path),
      (log) => cut.get(log.path) ?? log,
    )
    if (filesOf(sound).length === 0) throw this.damaged(msg('repository.all-damaged'))
    const isLost = ({ sha256 }: AttachmentRef): boolean => lost.has(attachmentFile(sha256))
    return {
      ...sound,
      hasAttachment: (ref) => !isLost(ref) && chosen.hasAttachment(ref),
      attachment: (ref) => (isLost(ref) ? Promise.resolve('missing') : chosen.attachment(ref)),
    }
  }

  #reportCut(log: Log, start: Log | undefined, fault: FileFault, job: Job): void {
    const session = log.header.id
    const effect = start
      ? msg('repository.first-turns-only', {
          session,
          turns: start.knownFacts?.turns ?? 0,
          all: log.knownFacts?.turns ?? '?',
        })
      : msg('repository.log-left-out', { session })
    const advice = msg('repository.see-verify')
    job.problems.push({ ...this.#packs.origin.problemOf(fault, sentences(effect, advice)), session })
  }

  damaged(cause: Text): PackError {
    return new PackError('bad-repository', msg('repository.cannot-restore', { location: this.location, reason: cause }))
  }

  /** Throws if a range is not as it was stored. */
  read(ranges: Range[], reading?: Reading): Chunks {
    const fetched = this.#fetched
    if (fetched && ranges.every((range) => fetched.has(range))) return fetched.read(ranges, reading)
    return this.#packs.read(ranges, (fault) => this.damaged(this.#packs.origin.explain(fault)), reading)
  }
}

function firstFault(ranges: Range[], faults: RangeFaults): FileFault | undefined {
  return ranges.map((range) => faults.get(keyOf(range))).find(Boolean)
}
