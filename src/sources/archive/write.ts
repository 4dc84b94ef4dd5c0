import type { LogFacts } from '../../dsh/log/facts.js'
import { logName } from '../../dsh/layout.js'
import type { OpenFile } from '../../dsh/log/live-log.js'
import { type Catalog, filesOf, formatOf, type LogEntry, logsOf, type StrayEntry } from '../catalog.js'
import { attachmentUses } from '../describe.js'
import { attachmentProblem, reportLogs, strayProblem } from '../problems.js'
import { SideDecoder } from '../side-decoder.js'
import { attachmentFile, type Source } from '../source.js'
import { checksumOf } from '../../system/checksum.js'
import type { Chunks } from '../../system/chunks.js'
import { flatten, groupBy, sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { largeJson } from '../../system/large-json.js'
import { FORMAT, FORMAT_VERSION, MANIFEST, TRAILER, TRAILER_CHECKSUM } from './format.js'
import { type FileToArchive, openToArchive } from './open-file.js'
import { checkMetadata, type PlannedEntry } from './read-back.js'
import type { Trailer } from './schemas.js'
import { type AddEntry, tarOf, type Write } from './tar-writer.js'

/** Entry names are short and valid on every system, which a slug is not. */
function entryNames(catalog: Catalog): Map<string, string> {
  const logs = flatten(catalog.sessions.entries(), ([index, session]) =>
    session.logs.map((log) => [log.file, `sessions/${index + 1}/${logName(formatOf(catalog, log))}`] as const),
  )
  return new Map([...logs, ...catalog.strays.map(({ file }, index) => [file, `strays/${index + 1}`] as const)])
}

function manifestOf(catalog: Catalog, names: Map<string, string>): object {
  const rename = <File extends { file: string }>(entry: File): File => ({
    ...entry,
    file: names.get(entry.file),
    fingerprint: undefined,
  })
  const sessions = catalog.sessions.map((session) => ({
    ...session,
    logs: session.logs.map(rename),
    cacheFingerprint: undefined,
  }))
  return { format: FORMAT, version: FORMAT_VERSION, ...catalog, sessions, strays: catalog.strays.map(rename) }
}

/**
 * An archive of everything in a source's catalog, made in one pass. Damage at the source goes into `job`. Unless the
 * caller will read it back, it gets its trailer only once the reader's checks have passed.
 */
export function archiveOf(source: Source, job: Job, { willBeReadBack = false } = {}): Chunks {
  return tarOf(new Date(source.catalog.createdAt), (add) => new ArchiveWriter(source, job, add).write(willBeReadBack))
}

class ArchiveWriter {
  readonly #source: Source
  readonly #job: Job
  readonly #add: AddEntry
  readonly #names: Map<string, string>
  readonly #entries = new Map<string, Trailer['entries'][number]>()
  readonly #gone: string[] = []

  constructor(source: Source, job: Job, add: AddEntry) {
    this.#source = source
    this.#job = job
    this.#add = add
    this.#names = entryNames(source.catalog)
  }

  async write(willBeReadBack: boolean): Promise<void> {
    const { catalog } = this.#source
    this.#job.begin(
      'Exporting',
      sum(filesOf(catalog), ({ size }) => size),
    )
    const manifest = entryOf(MANIFEST, largeJson(manifestOf(catalog, this.#names), 2))
    const manifestChecksum = await this.#addBytes(manifest)
    // Its memory is not needed any more.
    if (willBeReadBack) manifest.parts = []
    const facts = await this.#addLogs()
    const decoded = { catalog, factsOf: (file: string) => facts.get(file) }
    reportLogs(decoded, this.#job)
    await this.#addStrays()
    await this.#addAttachments(attachmentUses(decoded))

    for (const [file, known] of facts) this.#entries.get(this.#names.get(file)!)!.facts = known
    const trailer: Trailer = { manifestChecksum, entries: [...this.#entries.values()], gone: this.#gone }
    const trailerEntry = entryOf(TRAILER, largeJson(trailer, 2))
    const ending = [trailerEntry, entryOf(TRAILER_CHECKSUM, [Buffer.from(`${await checksumOf(trailerEntry.parts)}\n`)])]
    if (!willBeReadBack)
      checkMetadata([manifest, ...trailer.entries.map(({ file, size }) => ({ name: file, size })), ...ending])
    for (const entry of ending) await this.#addBytes(entry)
  }

  async #addLogs(): Promise<Map<string, LogFacts>> {
    const { catalog } = this.#source
    const decoder = new SideDecoder(this.#job)
    const readFaults = new Map<string, LogFacts['fault']>()
    for (const log of logsOf(catalog)) {
      const opened = await this.#open(log, log.header.id)
      if (!opened) continue
      await this.#addEntry(this.#names.get(log.file)!, opened.size, (write) =>
        decoder.copy(log.file, opened, formatOf(catalog, log), write),
      )
      if (opened.fault) readFaults.set(log.file, opened.fault)
    }
    const facts = await decoder.finish()
    for (const [file, known] of facts) if (readFaults.has(file)) known.fault = readFaults.get(file)
    return facts
  }

  async #addStrays(): Promise<void> {
    for (const stray of this.#source.catalog.strays) {
      const name = this.#names.get(stray.file)!
      if (stray.code === 'unreadable-log') {
        this.#job.problems.push(strayProblem(stray, 'It is left out.'))
        this.#gone.push(name)
        continue
      }
      const opened = await this.#open(stray, stray.session)
      if (!opened) continue
      await this.#addFile(name, opened)
      const extent = opened.fault ? ` up to byte ${opened.fault.offset}, and ${opened.fault.cause}` : ''
      this.#job.problems.push(strayProblem(stray, `It is carried as bytes${extent}; run \`dsh-pack doctor\`.`))
    }
  }

  async #addAttachments(uses: ReturnType<typeof attachmentUses>): Promise<void> {
    for (const [sha256, users] of groupBy(uses, ({ ref }) => ref.sha256)) {
      const opened = await this.#source.openAttachment(users[0]!.ref)
      if (typeof opened !== 'string') await this.#addFile(attachmentFile(sha256), opened)
      else for (const { session, ref } of users) this.#job.problems.push(attachmentProblem(session, ref, opened))
    }
  }

  async #open(entry: LogEntry | StrayEntry, session: string): Promise<FileToArchive | undefined> {
    const opened = await openToArchive(this.#source, entry)
    if ('chunks' in opened) return opened
    const path = entry.file
    this.#gone.push(this.#names.get(path)!)
    this.#job.problems.push({ code: opened.code, message: `${path} ${opened.reason}.`, session, path })
    return undefined
  }

  #addFile(name: string, { size, chunks }: OpenFile): Promise<void> {
    return this.#addEntry(name, size, async (write) => {
      for await (const chunk of this.#job.track(chunks)) await write(chunk)
    })
  }

  async #addEntry(file: string, size: number, fill: (write: Write) => Promise<void>): Promise<void> {
    this.#entries.set(file, { file, size, checksum: await this.#add(file, size, fill), facts: undefined })
  }

  #addBytes({ name, size, parts }: Required<PlannedEntry>): Promise<string> {
    return this.#add(name, size, async (write) => {
      for (const part of parts) await write(part)
    })
  }
}

function entryOf(name: string, parts: Buffer[]): Required<PlannedEntry> {
  return { name, size: sum(parts, ({ length }) => length), parts }
}
