import { loadChecksums, low32Of } from '../system/checksum.js'
import { zstd } from './native.js'
import { CHECKSUM_FLAG } from './scanner.js'

/** Each decodes to 512 KiB at most. */
const FRAMES_PER_CALL = 64

interface Request {
  frame: Buffer
  resolve: (text: Promise<Buffer | undefined> | Buffer) => void
}

let waiting: Request[] = []

/**
 * Decodes a frame of up to four blocks that should hold one line; undefined if it does not decode. A call to the
 * decoder costs more than such a frame does, so those that are asked for together share one.
 */
export function decodeLineFrame(frame: Buffer): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    if (waiting.push({ frame, resolve }) === 1) process.nextTick(dispatch)
    if (waiting.length === FRAMES_PER_CALL) dispatch()
  })
}

function decode(frames: Buffer): Promise<Buffer | undefined> {
  return zstd.decompress(frames).catch(() => undefined)
}

function dispatch(): void {
  if (waiting.length > 0) void decodeTogether(waiting)
  waiting = []
}

/** A frame's checksum proves that the next line is all of its text. From the first that does not, each goes alone. */
async function decodeTogether(requests: Request[]): Promise<void> {
  let [rest] = await Promise.all([decode(Buffer.concat(requests.map(({ frame }) => frame))), loadChecksums()])
  for (const { frame, resolve } of requests) {
    const line = rest?.subarray(0, rest.indexOf(0x0a) + 1)
    const isAll = line && frame[4]! & CHECKSUM_FLAG && frame.readUInt32LE(frame.length - 4) === low32Of(line)
    rest = isAll ? rest!.subarray(line.length) : undefined
    resolve(isAll ? line : decode(frame))
  }
}
