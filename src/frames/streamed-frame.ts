import { Decompress } from 'fzstd'
import { msg } from '../messages/message.js'
import { Checksum } from '../system/checksum.js'
import { join } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import { noteAllocation } from '../system/garbage.js'
import type { FramePart } from './batcher.js'
import { CHECKSUM_FLAG, DESCRIPTOR_OFFSET } from './scanner.js'

/** DSH writes 2 MiB, and `zstd -19` 8 MiB. */
const MAX_WINDOW_MIB = 32

/** Decodes one frame a block at a time. fzstd checks no checksum, so that is done here. */
export class StreamedFrame {
  readonly #checksum = new Checksum()
  readonly #output: Buffer[] = []
  readonly #decoder = new Decompress((text) =>
    this.#output.push(Buffer.from(text.buffer, text.byteOffset, text.length)),
  )
  #hasChecksum: boolean | undefined

  /** The text of the frame's next part. Throws the cause if the frame is corrupt. */
  decode({ bytes, windowBytes, endsFrame }: FramePart): Buffer {
    if (windowBytes > MAX_WINDOW_MIB * 2 ** 20)
      throw new PackError('too-large', msg('frames.large-window', { limit: MAX_WINDOW_MIB }))
    this.#hasChecksum ??= (bytes.readUInt8(DESCRIPTOR_OFFSET) & CHECKSUM_FLAG) !== 0
    // Fed whole blocks, fzstd 0.1.1 keeps an empty view of every input for good. A split header makes it let go.
    this.#decoder.push(bytes.subarray(0, 1))
    this.#decoder.push(bytes.subarray(1))
    const text = join(this.#output.splice(0))
    noteAllocation(text.length)
    this.#checksum.update(text)
    if (endsFrame && this.#hasChecksum && bytes.readUInt32LE() !== this.#checksum.low32)
      throw new PackError('bad-archive', msg('frames.wrong-checksum'))
    return text
  }
}
