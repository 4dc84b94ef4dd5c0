import type { LogFacts } from '../dsh/facts.js'
import type { OpenFile } from '../dsh/live-log.js'
import { type Catalog, filesOf, narrow, type SessionEntry, withoutFiles } from '../source/catalog.js'
import { attachmentUses } from '../source/describe.js'
import { attachmentFile, StoredSource } from '../source/source.js'
import type { Reading } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { FetchedRanges } from './fetched-ranges.js'
import { type Origin, packName } from './origin.js'
import { checkRanges, keyOf, readRange } from './ranges.js'
import { type Content, contentsByFile, lengthOf, type Range, rangesOf, type Snapshot } from './snapshot.js'
import { SpanCheck } from './span-check.js'

export class SnapshotSource extends StoredSource {
  readonly location: string
  readonly isRemote: boolean
  catalog: Catalog
  readonly contents: Map<string, Content>
  readonly #origin: Origin
  #fetched: FetchedRanges | undefined

  constructor(origin: Origin, id: string, snapshot: Snapshot) {
    super()
    this.location = `snapshot ${id} of ${origin.store.location}`
    this.isRemote = origin.store.isRemote
    this.catalog = snapshot.catalog
    this.contents = contentsByFile(snapshot)
    this.#origin = origin
  }

  open(file: string, reading?: Reading): OpenFile | undefined {
    const ranges = this.contents.get(file)?.ranges
    return ranges && { size: lengthOf(ranges), chunks: this.#read(file, ranges, reading) }
  }

  factsOf(file: string): LogFacts | undefined {
    return this.contents.get(file)?.facts
  }

  damaged(cause: string): PackError {
    return new PackError(
      'bad-repository',
      `The ${this.location} is damaged: ${cause}.`,
      '`dsh-pack verify` shows which snapshots are whole.',
    )
  }

  /** Rot in a pack costs the sessions that it holds, and no others. */
  override async prepare(job: Job): Promise<void> {
    const names = [
      ...filesOf(this.catalog).map(({ file }) => file),
      ...attachmentUses(this).map(({ ref }) => attachmentFile(ref.sha256)),
    ]
    const wanted = names.flatMap((file) => this.contents.get(file) ?? [])
    const damaged = await this.check(rangesOf({ contents: wanted }), job)
    if (damaged.size === 0) return

    const lost = new Set(
      wanted.filter(({ ranges }) => ranges.some((range) => damaged.has(keyOf(range)))).map(({ file }) => file),
    )
    for (const file of lost) this.contents.delete(file)
    const { sessions, strays } = this.catalog
    const isHarmed = ({ logs }: SessionEntry): boolean => logs.some(({ file }) => lost.has(file))
    const whole = sessions.filter((session) => !isHarmed(session))
    for (const { id } of sessions.filter(isHarmed)) {
      const message = `Session ${id} is left out, because its bytes in ${this.#origin.store.location} are damaged. \`dsh-pack verify\` shows which snapshots are whole.`
      job.problems.push({ code: 'damaged-pack', session: id, message })
    }
    for (const { path } of strays.filter(({ file }) => lost.has(file)))
      job.problems.push({
        code: 'damaged-pack',
        path,
        message: `${path} is left out, because its bytes in the ${this.location} are damaged.`,
      })
    this.catalog = withoutFiles(narrow(this.catalog, whole, strays), (file) => lost.has(file))
  }

  /** Returns the keys of the damaged ranges. A remote's are kept, so that checking or reading them again costs nothing. */
  check(ranges: Range[], job: Job): Promise<Set<string>> {
    if (!this.isRemote) return checkRanges(this.#origin, ranges, 'Checking', job)
    return (this.#fetched ??= new FetchedRanges(this.#origin)).fetch(ranges, job)
  }

  close(): void {
    this.#fetched?.close()
  }

  async *#read(file: string, ranges: Range[], reading?: Reading): AsyncGenerator<Buffer> {
    for (const run of this.#fetched ? ranges.map((range) => [range]) : adjacentRuns(ranges)) {
      const [pack, offset] = run[0]!
      const chunks =
        this.#fetched?.read(run[0]!, reading) ?? readRange(this.#origin, [pack, offset, lengthOf(run), ''], reading)
      const check = new SpanCheck(run)
      for await (const chunk of chunks) {
        check.push(chunk)
        yield chunk
      }
      if (check.finish().length > 0) throw this.damaged(`the part of ${file} in ${packName(pack)} fails its checksum`)
    }
  }
}

/** A header and the frames that were stored with it lie side by side, and are worth one read. */
function adjacentRuns(ranges: Range[]): Range[][] {
  const runs: Range[][] = []
  for (const range of ranges) {
    const last = runs.at(-1)?.at(-1)
    if (last && last[0] === range[0] && last[1] + last[2] === range[1]) runs.at(-1)!.push(range)
    else runs.push([range])
  }
  return runs
}
