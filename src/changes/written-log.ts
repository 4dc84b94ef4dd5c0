// What the journal records of a log's content, so that undo can tell what has been added since.
import { type LogFormat, logFormatAt } from '../dsh/layout.js'
import { readFileHeader } from '../dsh/log-file.js'
import { type Line, NEWLINE } from '../dsh/log/lines.js'
import { type AnyLog, Log } from '../dsh/log/log.js'
import { whyNotSetup } from '../dsh/setup.js'
import { nameInSession } from '../dsh/side-files.js'
import { FrameScanner } from '../frames/scanner.js'
import { Checksum, checksumOf } from '../system/checksum.js'
import type { Chunks } from '../system/chunks.js'
import { readFile } from '../system/read.js'
import { writeFile } from '../system/write.js'
import type { JournalStep, Rows } from './journal.js'

/** Sums up rows by their text, which stays the same when DSH moves them out of a torn frame. */
export class RowDigest {
  count = 0
  readonly #checksum = new Checksum()

  add({ bytes, start, end }: Line): void {
    this.#checksum.update(bytes.subarray(start, end))
    this.count++
  }

  get rows(): Rows {
    return { count: this.count, checksum: this.#checksum.hex }
  }
}

export async function rowsOf(log: AnyLog): Promise<Rows> {
  const digest = new RowDigest()
  await log.scan({ onRow: (_, line) => digest.add(line) })
  return digest.rows
}

/** Sees a log's bytes go by. */
class LogWatcher {
  readonly checksum = new Checksum()
  readonly #scanner: FrameScanner | undefined
  #lastByte: number | undefined

  constructor({ compressed }: LogFormat) {
    this.#scanner = compressed ? new FrameScanner() : undefined
  }

  get isTorn(): boolean {
    return this.#scanner ? this.#scanner.result.state === 'torn' : this.#lastByte !== NEWLINE
  }

  async *watch(chunks: Chunks): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.checksum.update(chunk)
      this.#scanner?.push(chunk)
      this.#lastByte = chunk.at(-1) ?? this.#lastByte
      yield chunk
    }
  }
}

/** Writes a step's file at `staged`. If it is a log, lies beside one or is set-up, it notes in the step what the file holds. */
export async function writeStaged(
  step: JournalStep,
  staged: string,
  chunks: Chunks,
  options: Parameters<typeof writeFile>[2],
): ReturnType<typeof writeFile> {
  const format = logFormatAt(step.path)
  if (!format) {
    const stats = await writeFile(staged, chunks, options)
    if (nameInSession(step.path) || !whyNotSetup(step.path)) step.checksum = await checksumOf(readFile(staged))
    return stats
  }
  const watcher = new LogWatcher(format)
  const stats = await writeFile(staged, watcher.watch(chunks), options)
  step.checksum = watcher.checksum.hex
  if (!watcher.isTorn) return stats

  const { header, headerBytes } = await readFileHeader(staged, format.compressed)
  if (header)
    step.rows = await rowsOf(
      new Log({ ...format, path: staged, header, headerBytes, size: stats.size, read: () => readFile(staged) }),
    )
  return stats
}
