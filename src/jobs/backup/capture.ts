// Stores what a root holds that its last snapshot does not.
import { isDeepStrictEqual } from 'node:util'
import { readHeader } from '../../dsh/log/header.js'
import { factsOfHeader, isTorn, type LogFacts } from '../../dsh/log/facts.js'
import { inRoot } from '../../dsh/layout.js'
import type { LiveLog } from '../../dsh/log/live-log.js'
import { filesOf, formatOf, type LogEntry, logsOf, type StrayEntry, withoutFiles } from '../../sources/catalog.js'
import { attachmentUses } from '../../sources/describe.js'
import { attachmentProblem, reportLogs, strayProblem } from '../../sources/problems.js'
import type { RootSource } from '../../sources/root/root-source.js'
import { SideDecoder } from '../../sources/side-decoder.js'
import { attachmentFile } from '../../sources/source.js'
import { checksumOf } from '../../system/checksum.js'
import { groupBy, keyBy, sum } from '../../system/collections.js'
import { collect } from '../../system/chunks.js'
import { hasCode, messageOf, PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { fingerprintOf } from '../../system/read.js'
import type { PackWriter } from '../../sources/repository/format/pack-writer.js'
import type { RangeFaults } from '../../sources/repository/format/packs.js'
import { keyOf, lengthOf, type Range } from '../../sources/repository/format/range.js'
import { type Content, NO_RECORDS, type Records } from '../../sources/repository/format/records.js'
import { logKey } from '../../sources/repository/format/snapshot.js'

export interface Earlier {
  records: Records | undefined
  /** Its ranges that are no longer as they were stored. */
  rotten: RangeFaults
  /** Read every file, even one that looks unchanged. */
  rehash: boolean
  /** If not, every log is decoded again. */
  trustsFacts: boolean
}

function keyOfFile(entry: LogEntry | StrayEntry): string {
  return 'header' in entry ? logKey(entry) : entry.path
}

/** The log from the first offset to the last. No chunk spans any of them. */
function* cutAt(live: LiveLog, offsets: number[]): Generator<Buffer> {
  for (let at = 1; at < offsets.length; at++) yield* live.read(offsets[at - 1]!, offsets[at]!)
}

export class Capture {
  readonly contents = new Map<string, Content>()
  /** Whether any file was left out because it could not be read. */
  isIncomplete = false
  readonly #source: RootSource
  readonly #packs: PackWriter
  readonly #earlier: Earlier
  readonly #job: Job
  readonly #earlierFiles: Map<string, LogEntry | StrayEntry>
  readonly #earlierContents: ReadonlyMap<string, Content>
  readonly #decoder: SideDecoder

  constructor(source: RootSource, packs: PackWriter, earlier: Earlier, job: Job) {
    const { sessions, strays, contents } = earlier.records ?? NO_RECORDS
    this.#source = source
    this.#packs = packs
    this.#earlier = earlier
    this.#job = job
    this.#decoder = new SideDecoder(job)
    this.#earlierFiles = keyBy([...logsOf({ sessions: [...sessions.values()] }), ...strays], keyOfFile)
    this.#earlierContents = contents
  }

  /** Afterwards the source's catalog describes exactly what `contents` holds. */
  async run(): Promise<void> {
    const source = this.#source
    const toRead = filesOf(source.catalog).filter((entry) => !this.#reuse(entry))
    this.#job.begin(
      'Backing up',
      sum(toRead, ({ size }) => size),
    )
    for (const entry of toRead) await this.#store(entry).catch((error) => this.#leaveOut(entry, error))
    for (const [file, facts] of await this.#decoder.finish()) this.contents.get(file)!.facts = facts

    for (const stray of source.catalog.strays)
      this.#job.problems.push(
        strayProblem(
          stray,
          this.contents.has(stray.file) ? 'It is kept as bytes; run `dsh-pack doctor`.' : 'It is left out.',
        ),
      )
    source.catalog = withoutFiles(source.catalog, (file) => !this.contents.has(file))
    const decoded = { catalog: source.catalog, factsOf: (file: string) => this.contents.get(file)?.facts }
    // A torn tail is normal while DSH is writing, so it is not worth a note every night.
    reportLogs(decoded, { problems: this.#job.problems, notes: [] })
    await this.#storeAttachments(attachmentUses(decoded))
  }

  #isSound(ranges: Range[]): boolean {
    return this.#earlier.rotten.size === 0 || !ranges.some((range) => this.#earlier.rotten.has(keyOf(range)))
  }

  #before(entry: LogEntry | StrayEntry): { entry: LogEntry | StrayEntry; content: Content } | undefined {
    const earlier = this.#earlierFiles.get(keyOfFile(entry))
    return earlier && { entry: earlier, content: this.#earlierContents.get(earlier.file)! }
  }

  #reuse(entry: LogEntry | StrayEntry): boolean {
    const before = this.#before(entry)
    if (
      !before ||
      this.#earlier.rehash ||
      !this.#earlier.trustsFacts ||
      before.entry.fingerprint !== entry.fingerprint ||
      !this.#isSound(before.content.ranges)
    )
      return false
    this.contents.set(
      entry.file,
      before.content.file === entry.file ? before.content : { ...before.content, file: entry.file },
    )
    return true
  }

  async #store(entry: LogEntry | StrayEntry): Promise<void> {
    const isUnreadable = 'code' in entry && entry.code === 'unreadable-log'
    this.isIncomplete ||= isUnreadable
    const live = isUnreadable ? undefined : this.#source.open(entry.file)
    if (!live) return
    if ('header' in entry && fingerprintOf(live.stats) !== entry.fingerprint) await this.#expectHeader(entry, live)
    entry.size = live.size
    entry.fingerprint = fingerprintOf(live.stats)
    const before = this.#before(entry)?.content
    const content: Content = { file: entry.file, ranges: [] }
    this.contents.set(entry.file, content)
    if ('header' in entry) return this.#storeLog(entry, live, before, content.ranges)
    content.ranges = await this.#matching(live, 0, before?.ranges ?? [])
    content.ranges.push(...(await this.#packs.add(this.#job.track(live.read(lengthOf(content.ranges), live.size)))))
  }

  /** The file has changed since its header was read. Usually it has only grown. */
  async #expectHeader({ file, header, headerBytes }: LogEntry, live: LiveLog): Promise<void> {
    const start = await collect(live.read(0, Math.min(headerBytes, live.size)))
    const found = await readHeader(start, this.#source.catalog.compressed)
    if (found.headerBytes !== headerBytes || !isDeepStrictEqual(found.header, header))
      throw new PackError('log-changed', `${file} was rewritten while it was being read.`)
  }

  /** A bad sector, or a lock that Windows holds, in one log is no reason to go without a backup of the others. */
  #leaveOut(entry: LogEntry | StrayEntry, error: unknown): void {
    const { syscall, path } = error as NodeJS.ErrnoException
    const isOfSource = syscall === 'read' || (syscall === 'open' && path === inRoot(this.#source.location, entry.file))
    const isUnreadable = isOfSource && hasCode(error, 'EIO', 'EACCES', 'EPERM', 'EBUSY', 'ENOENT')
    if (!isUnreadable && !hasCode(error, 'log-changed')) throw error
    this.isIncomplete = true
    this.#packs.cut()
    this.contents.delete(entry.file)
    this.#job.problems.push({
      code: 'unreadable-log',
      session: 'header' in entry ? entry.header.id : entry.session,
      path: entry.file,
      message: `${entry.file} cannot be read (${messageOf(error)}), so it is left out. Check that disk, and close any program that holds the file.`,
    })
  }

  /** The leading ranges that the file still holds from `start`. One that has rotted in its pack is stored again. */
  async #matching(live: LiveLog, start: number, earlier: Range[]): Promise<Range[]> {
    const ranges: Range[] = []
    for (const range of earlier) {
      const [, , length, checksum] = range
      const end = start + length
      if (end > live.size || (await checksumOf(this.#job.track(live.read(start, end)))) !== checksum) break
      ranges.push(...(this.#isSound([range]) ? [range] : await this.#packs.add(live.read(start, end))))
      start = end
    }
    return ranges
  }

  /** The header, each night's new frames and a torn tail are ranges of their own, so that each can change alone. */
  async #storeLog(log: LogEntry, live: LiveLog, before: Content | undefined, ranges: Range[]): Promise<void> {
    const { headerBytes } = log
    const [oldHeader, ...oldBody] = before?.ranges ?? []
    const header = oldHeader?.[2] === headerBytes ? await this.#matching(live, 0, [oldHeader]) : []
    ranges.push(...(header.length > 0 ? header : await this.#packs.add(live.read(0, headerBytes))))
    const kept = await this.#matching(live, headerBytes, oldBody)
    ranges.push(...kept)

    const stored = headerBytes + lengthOf(kept)
    const shift = headerBytes - (oldHeader?.[2] ?? 0)
    const known = this.#earlier.trustsFacts ? before?.facts : undefined
    const isAppend = !known || stored >= known.wholeBytes + shift

    const { version, compressed } = formatOf(this.#source.catalog, log)
    const canResume = known && isAppend && !known.fault && !isTorn(known)
    const after: LogFacts = canResume
      ? { ...known, size: stored, wholeBytes: stored }
      : { ...factsOfHeader(headerBytes), frames: Number(compressed) }
    const tailStart = Math.max(stored, live.tailStart())
    const unread = { size: live.size - after.size, chunks: cutAt(live, [after.size, stored, tailStart, live.size]) }
    let offset = after.size
    await this.#decoder.copy(log.file, unread, { version, compressed, after }, async (chunk) => {
      if (offset === tailStart) ranges.push(...this.#packs.cut())
      if (offset >= stored) await this.#packs.write(chunk)
      offset += chunk.length
    })
    ranges.push(...this.#packs.cut())
  }

  /** An attachment's name is its content, so a stored one is never read again, and outlives its loss at the source. */
  async #storeAttachments(uses: ReturnType<typeof attachmentUses>): Promise<void> {
    for (const [file, users] of groupBy(uses, ({ ref }) => attachmentFile(ref.sha256))) {
      const { ref } = users[0]!
      const before = this.#earlierContents.get(file)
      const stored = before && this.#isSound(before.ranges) ? before : undefined
      const opened =
        stored && !this.#earlier.rehash && this.#source.hasAttachment(ref)
          ? undefined
          : await this.#source.openAttachment(ref)
      if (stored) this.contents.set(file, stored)
      else if (typeof opened === 'object')
        this.contents.set(file, { file, ranges: await this.#packs.add(opened.chunks) })
      if (typeof opened !== 'string') continue
      for (const { session, ref: used } of users) {
        const problem = attachmentProblem(session, used, opened)
        this.#job.problems.push(
          stored ? { ...problem, message: `${problem.message} Restoring the session brings it back.` } : problem,
        )
      }
    }
  }
}
