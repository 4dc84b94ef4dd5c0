import { once } from 'node:events'
import { type Header, pack, type Pack } from 'tar-stream'
import { CHUNK_BYTES } from '../../system/buffers.js'
import { Checksum } from '../../system/checksum.js'
import { awaitedLater } from '../../system/concurrency.js'
import { PRIVATE_FILE } from '../../system/write.js'

const READER_LEFT = new Error('Nothing reads the archive any more.')

export type Write = (chunk: Buffer) => Promise<void>

type EntryHeader = Pick<Header, 'name' | 'size' | 'mtime'>
type Fill = (write: Write) => Promise<void>

/** Adds one entry, whose bytes `fill` writes, and returns their checksum. */
export type AddEntry = (name: string, size: number, fill: Fill) => Promise<string>

/** The tar that `produce` makes, which runs only as fast as the result is read. */
export async function* tarOf(mtime: Date, produce: (add: AddEntry) => Promise<void>): AsyncGenerator<Buffer> {
  const tar = pack({ highWaterMark: CHUNK_BYTES })
  const producing = produce((name, size, fill) => addEntry(tar, { name, size, mtime }, fill)).then(
    () => tar.finalize(),
    (error: Error) => tar.destroy(error),
  )
  try {
    yield* tar as AsyncIterable<Buffer>
  } finally {
    tar.destroy()
    await producing
  }
}

async function addEntry(tar: Pack, header: EntryHeader, fill: Fill): Promise<string> {
  const checksum = new Checksum()
  const entry = tar.entry({ ...header, mode: PRIVATE_FILE, type: 'file' })
  const finished = awaitedLater(endOf(entry))
  await fill(async (chunk) => {
    checksum.update(chunk)
    const hasRoom = entry.write(chunk)
    if (!hasRoom) await Promise.race([once(entry, 'drain'), finished])
  })
  entry.end(null)
  await finished
  return checksum.hex
}

/** Rejects if the entry has the wrong size, or the reader has left. */
function endOf(entry: ReturnType<Pack['entry']>): Promise<void> {
  return new Promise((resolve, reject) => {
    entry.on('finish', resolve)
    entry.on('error', reject)
    entry.on('close', () => reject(READER_LEFT))
  })
}
