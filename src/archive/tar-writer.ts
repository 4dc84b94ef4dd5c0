import { pack } from 'tar-stream'
import { Checksum } from '../system/checksum.js'
import { PackError } from '../system/errors.js'
import { PRIVATE_FILE } from '../system/write.js'
import { MAX_ENTRY_BYTES } from './format.js'

export type Write = (chunk: Buffer) => Promise<void>

/** Adds one entry, whose bytes `fill` writes, and returns their checksum. */
export type AddEntry = (name: string, size: number, fill: (write: Write) => Promise<void>) => Promise<string>

/** The tar that `produce` makes, which runs only as fast as the result is read. */
export async function* tarOf(mtime: Date, produce: (add: AddEntry) => Promise<void>): AsyncGenerator<Buffer> {
  const tar = pack()

  const add: AddEntry = async (name, size, fill) => {
    if (size > MAX_ENTRY_BYTES)
      throw new PackError(
        'too-large',
        `${name} is over the limit of 8 GiB a file.`,
        'Leave its session out of the selection.',
      )
    const checksum = new Checksum()
    let wake = (): void => {}
    let closed: { error?: Error | null } | undefined
    const until = async (isOver: () => boolean): Promise<void> => {
      if (!isOver()) await new Promise<void>((resolve) => (wake = resolve))
      if (closed?.error) throw closed.error
    }
    const entry = tar.entry({ name, size, mtime, mode: PRIVATE_FILE, type: 'file' }, (error) => {
      closed = { error }
      wake()
    })
    entry.on('error', () => {})
    entry.on('drain', () => wake())
    await fill(async (chunk) => {
      checksum.update(chunk)
      const hasRoom = entry.write(chunk)
      await until(() => hasRoom || !!closed)
    })
    entry.end(null)
    while (!closed) await until(() => !!closed)
    await until(() => true)
    return checksum.hex
  }

  const producing = produce(add).then(
    () => tar.finalize(),
    (error: Error) => tar.destroy(error),
  )
  try {
    yield* tar as AsyncIterable<Buffer>
  } finally {
    await producing
  }
}
