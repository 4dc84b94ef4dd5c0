// The one walk that copies a source, into an archive or a repository.
import type { AttachmentRef } from '../../dsh/attachments.js'
import type { LogFacts } from '../../dsh/log/facts.js'
import type { HeldFile } from '../../dsh/log/live-log.js'
import type { Log } from '../../dsh/log/log.js'
import { msg, sentences } from '../../messages/message.js'
import { slice } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import type { Job, Phase } from '../../system/job.js'
import type { SourceFile } from '../../system/source-file.js'
import { isCredentialIn, logsBeside } from '../beside-logs.js'
import { type AttachmentUse, attachmentUses, factsIfReadable } from '../describe.js'
import { attachmentProblem, reportLogs, strayProblem } from '../problems.js'
import { logsOf, type PlainFile, type Source, type Stray, withoutFiles } from '../source.js'
import { SideDecoder } from './side-decoder.js'
import { UnreadableFile } from './unreadable-file.js'

/** Where a copy goes. If it fails on an `UnreadableFile`, it must be as if that file had never been added. */
export interface Sink {
  /** Keeps a log that it has already, unchanged, and gives its facts. The log is then not read. */
  keepLog?(log: Log): LogFacts | undefined
  keepFile?(file: SourceFile): boolean
  /** Keeps an attachment that it has already, which is then safe even if the source has lost it. */
  keepAttachment?(ref: AttachmentRef): boolean
  /** The bytes pass through `decoder`, under the log's path. */
  addLog(log: Log, held: HeldFile, decoder: SideDecoder): Promise<void>
  addFile(file: SourceFile, held: HeldFile): Promise<void>
  addAttachment(ref: AttachmentRef, held: HeldFile): Promise<void>
}

export interface CopyOptions {
  phase: Phase
  /** Hash even the attachments that the sink has. */
  rehash?: boolean
}

export interface Copied {
  /** What the sink now holds. Every log has its facts. */
  source: Source
  /** Whether a file that is there was left out. */
  isIncomplete: boolean
}

/** Damage at the source, and each file that is left out, is a problem in `job`. */
export function copySource(source: Source, sink: Sink, options: CopyOptions, job: Job): Promise<Copied> {
  return new Walk(source, sink, options, job).run()
}

class Walk {
  readonly #source: Source
  readonly #sink: Sink
  readonly #options: CopyOptions
  readonly #job: Job
  readonly #leftOut = new Set<SourceFile>()
  #isIncomplete = false

  constructor(source: Source, sink: Sink, options: CopyOptions, job: Job) {
    this.#source = source
    this.#sink = sink
    this.#options = options
    this.#job = job
  }

  async run(): Promise<Copied> {
    const keptFacts = new Map<string, LogFacts>()
    const toRead = new Set<SourceFile>()
    for (const log of logsOf(this.#source)) {
      const facts = this.#sink.keepLog?.(log)
      if (facts) keptFacts.set(log.path, facts)
      else toRead.add(log)
    }
    for (const stray of this.#source.strays) if (stray.code === 'unreadable-log') this.#leaveOutUnreadable(stray)
    const plainFiles = [...this.#source.strays, ...this.#source.files]
    for (const plain of plainFiles) if (await this.#needsCopy(plain)) toRead.add(plain.file)
    this.#job.begin(
      this.#options.phase,
      sum(toRead, ({ size }) => size),
    )

    const newFacts = await this.#copyLogs(toRead)
    for (const { file, session } of plainFiles)
      if (toRead.has(file)) await this.#copy(file, session, (held) => this.#sink.addFile(file, held))
    const withFacts = (log: Log): Log => {
      const facts = newFacts.get(log.path) ?? keptFacts.get(log.path)
      return facts ? log.withFacts(facts) : log
    }
    const copied = withoutFiles(this.#source, (file) => this.#leftOut.has(file), withFacts)
    reportLogs(copied, this.#job)
    for (const stray of copied.strays) this.#job.problems.push(strayProblem(stray, msg('sources.stray-copied')))
    await this.#copyAttachments(attachmentUses(copied), await this.#usesOfSpares(copied))
    return { source: copied, isIncomplete: this.#isIncomplete }
  }

  async #copyLogs(toRead: Set<SourceFile>): Promise<Map<string, LogFacts>> {
    const decoder = new SideDecoder(this.#job)
    for (const log of logsOf(this.#source))
      if (toRead.has(log)) await this.#copy(log, log.header.id, (held) => this.#sink.addLog(log, held, decoder))
    return decoder.finish()
  }

  #leaveOutUnreadable(stray: Stray): void {
    this.#job.problems.push(strayProblem(stray, msg('sources.stray-left-out')))
    this.#leftOut.add(stray.file)
    this.#isIncomplete = true
  }

  /** False for a credential, which is left out, and for a file that the sink has already, which is not read. */
  async #needsCopy(plain: PlainFile): Promise<boolean> {
    const { file, path, session } = plain
    if (this.#leftOut.has(file)) return false
    // The set-up has been through a stricter check.
    if (session === undefined) return !this.#sink.keepFile?.(file)
    if (!isCredentialIn(this.#source, plain)) {
      if (this.#sink.keepFile?.(file)) return false
      if (this.#job.isBreathDue) await this.#job.advance()
      if (!(await this.#source.isCredentialCopy?.(file))) return true
    }
    this.#job.notes.push(msg('sources.left-out', { path, reason: msg('sources.credential') }))
    this.#leftOut.add(file)
    return false
  }

  /** A restore takes in the turns of a copy beside a log, or of a stray. It also says so if they lack an attachment. */
  async #usesOfSpares({ files, strays }: Source): Promise<AttachmentUse[]> {
    const uses: AttachmentUse[] = []
    for (const log of (await logsBeside([...files, ...strays], this.#job)).values()) {
      const facts = await factsIfReadable(log, this.#job)
      for (const ref of facts?.attachments ?? []) uses.push({ session: log.header.id, ref })
    }
    return uses
  }

  /** An attachment's name is its content, so one that the sink has is not read again. */
  async #copyAttachments(ofLogs: AttachmentUse[], ofSpares: AttachmentUse[]): Promise<void> {
    const isOfLog = new Set(ofLogs)
    for (const uses of Map.groupBy([...ofLogs, ...ofSpares], ({ ref }) => ref.sha256).values()) {
      const [{ session, ref }] = uses as [AttachmentUse]
      const users = uses.filter((use) => isOfLog.has(use))
      const isKept = this.#sink.keepAttachment?.(ref) ?? false
      if (isKept && !this.#options.rehash && this.#source.hasAttachment(ref)) continue
      const found = await this.#source.attachment(ref)
      if (typeof found === 'string') this.#reportAttachment(users, found, isKept)
      else if (!isKept) await this.#copy(found, session, (held) => this.#sink.addAttachment(ref, held))
    }
  }

  #reportAttachment(users: AttachmentUse[], state: 'missing' | 'altered', isKept: boolean): void {
    for (const { session, ref } of users) {
      const problem = attachmentProblem(session, ref, state)
      const message = sentences(problem.message, isKept && msg('sources.restore-brings-back'))
      this.#job.problems.push({ ...problem, message })
    }
  }

  /** A bad sector, or a lock that Windows holds, in one file is no reason to go without the others. */
  async #copy(file: SourceFile, session: string | undefined, add: (held: HeldFile) => Promise<void>): Promise<void> {
    try {
      await add((await this.#source.hold?.(file)) ?? asItIs(file))
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error
      const { code, reason } = error
      const { path } = file
      this.#leftOut.add(file)
      this.#isIncomplete ||= code !== 'vanished-log'
      this.#job.problems.push({ code, session, path, message: msg('sources.left-out', { path, reason }) })
    }
  }
}

function asItIs(file: SourceFile): HeldFile {
  const { size } = file
  return { size, tailStart: () => size, read: (start, end) => slice(file.read(), start, end) }
}
