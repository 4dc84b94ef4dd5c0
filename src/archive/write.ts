import type { LogFacts } from '../dsh/facts.js'
import { logName } from '../dsh/layout.js'
import type { OpenFile } from '../dsh/live-log.js'
import { type Catalog, filesOf, formatOf, logsOf } from '../source/catalog.js'
import { attachmentUses } from '../source/describe.js'
import { attachmentProblem, reportLogs, strayProblem } from '../source/problems.js'
import { SideDecoder } from '../source/side-decoder.js'
import { attachmentFile, type Source } from '../source/source.js'
import type { Chunks } from '../system/chunks.js'
import { flatten, groupBy, sum } from '../system/collections.js'
import type { Job } from '../system/job.js'
import { largeJson } from '../system/large-json.js'
import { FORMAT, FORMAT_VERSION, MANIFEST, TRAILER, TRAILER_CHECKSUM } from './format.js'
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

/** An archive of everything in a source's catalog, made in one pass. Damage at the source goes into `job`. */
export function archiveOf(source: Source, job: Job): Chunks {
  return tarOf(new Date(source.catalog.createdAt), (add) => new ArchiveWriter(source, job, add).write())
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

  async write(): Promise<void> {
    const { catalog } = this.#source
    this.#job.begin(
      'Exporting',
      sum(filesOf(catalog), ({ size }) => size),
    )
    const manifestChecksum = await this.#addBytes(MANIFEST, largeJson(manifestOf(catalog, this.#names), 2))
    const facts = await this.#addLogs()
    const decoded = { catalog, factsOf: (file: string) => facts.get(file) }
    reportLogs(decoded, this.#job)
    await this.#addStrays()
    await this.#addAttachments(attachmentUses(decoded))

    for (const [file, known] of facts) this.#entries.get(this.#names.get(file)!)!.facts = known
    const trailer: Trailer = { manifestChecksum, entries: [...this.#entries.values()], gone: this.#gone }
    const trailerChecksum = await this.#addBytes(TRAILER, largeJson(trailer, 2))
    await this.#addBytes(TRAILER_CHECKSUM, [Buffer.from(`${trailerChecksum}\n`)])
  }

  async #addLogs(): Promise<Map<string, LogFacts>> {
    const { catalog } = this.#source
    const decoder = new SideDecoder(this.#job)
    for (const log of logsOf(catalog)) {
      const opened = this.#open(log.file)
      if (!opened) continue
      await this.#addEntry(this.#names.get(log.file)!, opened.size, (write) =>
        decoder.copy(log.file, opened, formatOf(catalog, log), write),
      )
    }
    return decoder.finish()
  }

  async #addStrays(): Promise<void> {
    for (const stray of this.#source.catalog.strays) {
      const isReadable = stray.code !== 'unreadable-log'
      const outcome = isReadable ? 'It is carried as bytes; run `dsh-pack doctor`.' : 'It is left out.'
      this.#job.problems.push(strayProblem(stray, outcome))
      if (!isReadable) this.#gone.push(this.#names.get(stray.file)!)
      const opened = isReadable && this.#open(stray.file)
      if (opened) await this.#addFile(this.#names.get(stray.file)!, opened)
    }
  }

  async #addAttachments(uses: ReturnType<typeof attachmentUses>): Promise<void> {
    for (const [sha256, users] of groupBy(uses, ({ ref }) => ref.sha256)) {
      const opened = await this.#source.openAttachment(users[0]!.ref)
      if (typeof opened !== 'string') await this.#addFile(attachmentFile(sha256), opened)
      else for (const { session, ref } of users) this.#job.problems.push(attachmentProblem(session, ref, opened))
    }
  }

  #open(file: string): OpenFile | undefined {
    const opened = this.#source.open(file)
    if (opened) return opened
    this.#gone.push(this.#names.get(file)!)
    this.#job.problems.push({
      code: 'vanished-log',
      message: `${file} was deleted before it could be read.`,
      path: file,
    })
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

  #addBytes(name: string, parts: Buffer[]): Promise<string> {
    return this.#add(
      name,
      sum(parts, ({ length }) => length),
      async (write) => {
        for (const part of parts.splice(0)) await write(part)
      },
    )
  }
}
