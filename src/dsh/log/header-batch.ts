// Reads headers by the hundred, for half of what `readHeader` costs. That still judges every header that is unusual.
import fs from 'node:fs'
import { FrameScanner } from '../../frames/scanner.js'
import { decodeAlone, SEPARATOR, SEPARATOR_FRAME } from '../../frames/shared-calls.js'
import { attempt } from '../../system/errors.js'
import { noteAllocation } from '../../system/garbage.js'
import type { Job } from '../../system/job.js'
import { utf8 } from '../../system/json.js'
import { USUAL_HEADER_BYTES } from './header.js'

/** A header that is taken has one block, so a batch decodes to 16 MiB at most. */
const HEADERS_PER_BATCH = 128

type OnLine = (line: string, headerBytes: number) => void

/** Calls `onLine` later, if the open file starts with a short, sound frame that holds one line. */
export type ReadHeader = (fd: number, onLine: OnLine) => void

/** Visits each item, and resolves once the headers that the visits asked for have been delivered. */
export async function readHeadersOf<Item>(
  items: Item[],
  job: Job,
  visit: (item: Item, read: ReadHeader) => void,
): Promise<void> {
  const decoding: Promise<void>[] = []
  let batch = new HeaderBatch()
  const read: ReadHeader = (fd, onLine) => {
    if (batch.add(fd, onLine) < HEADERS_PER_BATCH) return
    decoding.push(batch.deliver())
    batch = new HeaderBatch()
  }
  for (const item of items) {
    visit(item, read)
    if (decoding.length > 2) await decoding.shift()
    if (job.isBreathDue) await job.advance()
  }
  await Promise.all([...decoding, batch.deliver()])
}

class HeaderBatch {
  readonly #frames = Buffer.allocUnsafe(HEADERS_PER_BATCH * (USUAL_HEADER_BYTES + SEPARATOR_FRAME.length))
  readonly #lengths: number[] = []
  readonly #listeners: OnLine[] = []
  #size = 0

  /** Returns how many it holds. */
  add(fd: number, onLine: OnLine): number {
    const start = this.#size
    const end = start + fs.readSync(fd, this.#frames, start, USUAL_HEADER_BYTES, 0)
    const scanner = new FrameScanner()
    const length = scanner.firstFrameEnd(this.#frames.subarray(start, end))
    if (length > 0 && scanner.blocks === 1) {
      this.#frames.set(SEPARATOR_FRAME, start + length)
      this.#size += length + SEPARATOR_FRAME.length
      this.#lengths.push(length)
      this.#listeners.push(onLine)
    }
    return this.#lengths.length
  }

  async deliver(): Promise<void> {
    noteAllocation(this.#frames.length)
    const text = this.#size > 0 ? await decodeAlone(this.#frames.subarray(0, this.#size)) : undefined
    const lines = text ? attempt(() => utf8.decode(text).split(String.fromCharCode(SEPARATOR))) : undefined
    if (lines?.length !== this.#lengths.length + 1) return
    this.#listeners.forEach((onLine, at) => {
      const line = lines[at]!
      if (line.indexOf('\n') === line.length - 1) onLine(line, this.#lengths[at]!)
    })
  }
}
