// A call to the decoder costs as much as a few dozen small frames do, so requests that come together share one.
import { zstd } from './native.js'

/** A request of this many blocks is worth a call by itself. */
export const BLOCKS_PER_CALL = 64

/** No JSON text has this byte. */
export const SEPARATOR = 0
/** A frame whose one raw block is that byte. */
export const SEPARATOR_FRAME = Buffer.from('28b52ffd200109000000', 'hex')

type Text = Buffer | undefined

interface Request {
  frames: Buffer
  resolve: (text: Promise<Text> | Text) => void
}

let waiting: Request[] = []
let waitingBlocks = 0

/** The text of whole frames, which the scanner has walked; undefined if any of them does not decode. */
export function decodeWholeFrames(frames: Buffer, blocks: number): Promise<Text> {
  if (blocks >= BLOCKS_PER_CALL) return decodeAlone(frames)
  return new Promise((resolve) => {
    waiting.push({ frames, resolve })
    waitingBlocks += blocks
    if (waiting.length === 1) process.nextTick(dispatch)
    if (waitingBlocks >= BLOCKS_PER_CALL) dispatch()
  })
}

export function decodeAlone(frames: Buffer): Promise<Text> {
  return zstd.decompress(frames).catch(() => undefined)
}

function dispatch(): void {
  const requests = waiting
  waiting = []
  waitingBlocks = 0
  if (requests.length > 1) void decodeTogether(requests)
  else requests[0]?.resolve(decodeAlone(requests[0].frames))
}

async function decodeTogether(requests: Request[]): Promise<void> {
  const input: Buffer[] = []
  for (const { frames } of requests) input.push(frames, SEPARATOR_FRAME)
  const text = await decodeAlone(Buffer.concat(input))
  const texts = text && splitAtSeparators(text, requests.length)
  for (const [index, { frames, resolve }] of requests.entries()) resolve(texts?.[index] ?? decodeAlone(frames))
}

/** Undefined if the text has more separators than the `count` that were put in, so that ours cannot be told apart. */
function splitAtSeparators(text: Buffer, count: number): Buffer[] | undefined {
  const texts: Buffer[] = []
  let start = 0
  while (texts.length < count) {
    const end = text.indexOf(SEPARATOR, start)
    texts.push(text.subarray(start, end))
    start = end + 1
  }
  return start === text.length ? texts : undefined
}
