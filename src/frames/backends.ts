// The two places where libzstd can be had: an addon, and Node itself.
import module from 'node:module'
import { attempt } from '../system/errors.js'
import { compress, decompress } from './node-zstd.js'

/** libzstd for whole buffers. */
export interface Zstd {
  /** One frame, with no checksum. */
  compress(text: Buffer): Promise<Buffer>
  /** The text of any number of frames. Rejects if one is corrupt or cut short. */
  decompress(frames: Buffer): Promise<Buffer>
}

// Importing a CommonJS package would cost 10 ms more at each start.
const load = module.createRequire(import.meta.url)

/** The package's entry makes a whole diagnostic report to tell glibc from musl, which takes a tenth of a short command. */
function glibcBinding(): unknown {
  if (process.platform !== 'linux') return undefined
  const target = `linux-${process.arch}-gnu`
  return attempt((): unknown => load(`@mongodb-js/zstd-${target}/zstd.${target}.node`))
}

/** Works on the thread pool. Not for Windows, where a process that has used it sometimes aborts as it exits. */
export function addonZstd(): Zstd | undefined {
  if (process.platform === 'win32') return undefined
  return (glibcBinding() ?? attempt((): unknown => load('@mongodb-js/zstd'))) as Zstd | undefined
}

export const nodeZstd: Zstd = { compress, decompress }
