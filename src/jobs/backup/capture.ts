// Stores what a root holds that its last snapshot does not.
import type { AttachmentRef } from '../../dsh/attachments.js'
import { factsOfHeader, isCurrent, isTorn, type LogFacts, shiftedFacts } from '../../dsh/log/facts.js'
import type { HeldFile } from '../../dsh/log/live-log.js'
import type { Log } from '../../dsh/log/log.js'
import { attachmentFile, type FileEntry } from '../../sources/catalog/catalog.js'
import type { Sink } from '../../sources/copy/copy-source.js'
import type { SideDecoder } from '../../sources/copy/side-decoder.js'
import { UnreadableFile } from '../../sources/copy/unreadable-file.js'
import type { PackWriter } from '../../sources/repository/format/pack-writer.js'
import type { RangeFaults } from '../../sources/repository/format/packs.js'
import { keyOf, lengthOf, type Range } from '../../sources/repository/format/range.js'
import type { Content, Records } from '../../sources/repository/format/records.js'
import { logKey } from '../../sources/repository/format/snapshot.js'
import { checksumOf } from '../../system/checksum.js'
import type { Job } from '../../system/job.js'
import { fingerprintOf } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'

export interface Earlier {
  records: Records
  /** Its ranges that are no longer as they were stored. */
  rotten: RangeFaults
  /** Read every file, even one that looks unchanged. */
  rehash: boolean
}

/** The log from the first offset to the last. No chunk spans any of them. */
async function* cutAt(held: HeldFile, [first = 0, ...offsets]: number[]): AsyncGenerator<Buffer> {
  let start = first
  for (const end of offsets) {
    if (start < end) yield* held.read(start, end)
    start = end
  }
}

export class Capture implements Sink {
  readonly contents = new Map<string, Content>()
  readonly #fingerprints = new Map<string, string | undefined>()
  readonly #packs: PackWriter
  readonly #earlier: Earlier
  readonly #job: Job
  /** Logs by `logKey`, and other files by their path. */
  readonly #earlierFiles = new Map<string, FileEntry>()

  constructor(packs: PackWriter, earlier: Earlier, job: Job) {
    const { sessions, strays, files } = earlier.records
    this.#packs = packs
    this.#earlier = earlier
    this.#job = job
    for (const { logs } of sessions.values()) for (const log of logs) this.#earlierFiles.set(logKey(log), log)
    for (const entry of [...strays, ...files.values()]) this.#earlierFiles.set(entry.path, entry)
  }

  /** How a file was stored. */
  entryOf({ path }: SourceFile): FileEntry {
    const size = lengthOf(this.contents.get(path)?.ranges ?? [])
    return { file: path, size, fingerprint: this.#fingerprints.get(path) }
  }

  keepLog(log: Log): LogFacts | undefined {
    const content = this.#unchanged(log, logKey(log))
    if (!content?.facts || !isCurrent(content.facts)) return undefined
    this.#record(log, content.file === log.path ? content : { ...content, file: log.path })
    return content.facts
  }

  keepFile(file: SourceFile): boolean {
    const content = this.#unchanged(file, file.path)
    if (content) this.#record(file, content)
    return content !== undefined
  }

  keepAttachment({ sha256 }: AttachmentRef): boolean {
    const content = this.#earlier.records.contents.get(attachmentFile(sha256))
    if (!content || !this.#isSound(content.ranges)) return false
    this.contents.set(content.file, content)
    return true
  }

  async addLog(log: Log, held: HeldFile, decoder: SideDecoder): Promise<void> {
    const ranges = await this.#orNothing(this.#storeLog(log, held, decoder))
    this.#record(held, { file: log.path, ranges })
  }

  async addFile({ path }: SourceFile, held: HeldFile): Promise<void> {
    const ranges = await this.#orNothing(this.#storeBytes(held, this.#before(path)?.ranges ?? []))
    this.#record(held, { file: path, ranges })
  }

  async addAttachment({ sha256 }: AttachmentRef, held: HeldFile): Promise<void> {
    const file = attachmentFile(sha256)
    this.contents.set(file, { file, ranges: await this.#orNothing(this.#storeBytes(held, [])) })
  }

  /** A log's facts are known only after its bytes have been stored. */
  addFacts({ path, knownFacts: facts }: Log): void {
    const content = this.contents.get(path)
    if (content && !content.facts) this.contents.set(path, { ...content, facts })
  }

  #record({ stats }: SourceFile | HeldFile, content: Content): void {
    this.contents.set(content.file, content)
    this.#fingerprints.set(content.file, stats && fingerprintOf(stats))
  }

  /** The bytes of a file that fails half way must not become the start of the next one's range. */
  async #orNothing(storing: Promise<Range[]>): Promise<Range[]> {
    try {
      return await storing
    } catch (error) {
      if (error instanceof UnreadableFile) this.#packs.cut()
      throw error
    }
  }

  #isSound(ranges: Range[]): boolean {
    return this.#earlier.rotten.size === 0 || !ranges.some((range) => this.#earlier.rotten.has(keyOf(range)))
  }

  #before(key: string): Content | undefined {
    const entry = this.#earlierFiles.get(key)
    return entry && this.#earlier.records.contents.get(entry.file)
  }

  #unchanged({ stats }: SourceFile, key: string): Content | undefined {
    if (this.#earlier.rehash || !stats) return undefined
    if (this.#earlierFiles.get(key)?.fingerprint !== fingerprintOf(stats)) return undefined
    const content = this.#before(key)
    return content && this.#isSound(content.ranges) ? content : undefined
  }

  async #storeBytes(held: HeldFile, earlier: Range[]): Promise<Range[]> {
    const kept = await this.#matching(held, 0, earlier)
    return [...kept, ...(await this.#packs.add(this.#job.track(held.read(lengthOf(kept), held.size))))]
  }

  /** The leading ranges that the file still holds from `start`. One that has rotted in its pack is stored again. */
  async #matching(held: HeldFile, start: number, earlier: Range[]): Promise<Range[]> {
    const ranges: Range[] = []
    for (const range of earlier) {
      const [, , length, checksum] = range
      const end = start + length
      if (end > held.size || (await checksumOf(this.#job.track(held.read(start, end)))) !== checksum) break
      ranges.push(...(this.#isSound([range]) ? [range] : await this.#packs.add(held.read(start, end))))
      start = end
    }
    return ranges
  }

  /** The header, each night's new frames and a torn tail are ranges of their own, so that each can change alone. */
  async #storeLog(log: Log, held: HeldFile, decoder: SideDecoder): Promise<Range[]> {
    const { headerBytes, version, compressed } = log
    const before = this.#before(logKey(log))
    const [oldHeader, ...oldBody] = before?.ranges ?? []
    const keptHeader = oldHeader?.[2] === headerBytes ? await this.#matching(held, 0, [oldHeader]) : []
    const header = keptHeader.length > 0 ? keptHeader : await this.#packs.add(held.read(0, headerBytes))
    const keptBody = await this.#matching(held, headerBytes, oldBody)
    const ranges = [...header, ...keptBody]

    const stored = headerBytes + lengthOf(keptBody)
    const known = before?.facts && shiftedFacts(before.facts, headerBytes - (oldHeader?.[2] ?? 0))
    const canResume = known && isCurrent(known) && known.size === stored && !known.fault && !isTorn(known)
    const after = canResume ? known : factsOfHeader(log)
    const tailStart = Math.max(stored, held.tailStart())
    const unread = { size: held.size - after.size, chunks: cutAt(held, [after.size, stored, tailStart, held.size]) }
    let offset = after.size
    await decoder.copy(log.path, unread, { version, compressed, after }, async (chunk) => {
      if (offset === tailStart) ranges.push(...this.#packs.cut())
      if (offset >= stored) await this.#packs.write(chunk)
      offset += chunk.length
    })
    return [...ranges, ...this.#packs.cut()]
  }
}
