// Writes and reads logs with none of the product's code.
import zstd from '@mongodb-js/zstd'
import { decompress } from 'fzstd'
import xxhash from 'xxhash-wasm'

const { h64Raw } = await xxhash()
const MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd])
const HAS_CHECKSUM = 0x04
const SINGLE_SEGMENT = 0x20
const RUN_BLOCK = 1

function checksumOf(text: Uint8Array) {
  return Number(h64Raw(text) & 0xffffffffn)
}

function withChecksum(unchecked: Buffer, text: Buffer) {
  const frame = Buffer.concat([unchecked, Buffer.alloc(4)])
  frame[4] |= HAS_CHECKSUM
  frame.writeUInt32LE(checksumOf(text), frame.length - 4)
  return frame
}

function linesOf(rows: object[]) {
  return Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
}

export async function eventFrame(events: object[]) {
  const text = linesOf(events)
  return withChecksum(await zstd.compress(text), text)
}

/** Not compressed, so that its length is the same whatever the temporary folder is called. */
export function headerFrame(header: object) {
  const text = linesOf([header])
  const blockHeader = Buffer.alloc(3)
  blockHeader.writeUIntLE((text.length << 3) | 1, 0, 3)
  return withChecksum(Buffer.concat([MAGIC, Buffer.from([0, 0x58]), blockHeader, text]), text)
}

/** Where the frame that starts here claims to end (RFC 8878), or undefined if that is beyond the bytes. */
function endOfFrame(bytes: Buffer, start: number) {
  const descriptor = bytes[start + 4]
  const isSingleSegment = (descriptor & SINGLE_SEGMENT) !== 0
  const windowBytes = isSingleSegment ? 0 : 1
  const dictionaryBytes = [0, 1, 2, 4][descriptor & 3]
  const sizeBytes = [isSingleSegment ? 1 : 0, 2, 4, 8][descriptor >> 6]
  let at = start + 5 + windowBytes + dictionaryBytes + sizeBytes
  while (at + 3 <= bytes.length) {
    const block = bytes.readUIntLE(at, 3)
    at += 3 + (((block >> 1) & 3) === RUN_BLOCK ? 1 : block >> 3)
    if (block & 1) return at + 4 <= bytes.length ? at + 4 : undefined
  }
  return undefined
}

/** A flipped bit can leave a frame decodable here that stricter decoders refuse, so only these starts count. */
function hasUsualHeader(frame: Buffer) {
  return frame[4] === HAS_CHECKSUM && frame[5] === 0x58
}

function decode(frame: Buffer) {
  if (!hasUsualHeader(frame)) return undefined
  try {
    const text = decompress(frame)
    return checksumOf(text) === frame.readUInt32LE(frame.length - 4) ? Buffer.from(text).toString() : undefined
  } catch {
    return undefined
  }
}

const decoded = new Map<string, string | undefined>()

export function forgetDecodedFrames() {
  decoded.clear()
}

/** Every frame that decodes and matches its checksum, wherever it lies: also behind damage, or inside an archive. */
export function wholeFrames(bytes: Buffer) {
  const frames: { start: number; end: number; text: string }[] = []
  for (let start = bytes.indexOf(MAGIC); start >= 0; start = bytes.indexOf(MAGIC, start + 1)) {
    const end = endOfFrame(bytes, start)
    if (end === undefined) continue
    const key = bytes.toString('latin1', start, end)
    if (!decoded.has(key)) decoded.set(key, decode(bytes.subarray(start, end)))
    const text = decoded.get(key)
    if (text !== undefined) frames.push({ start, end, text })
  }
  return frames
}

/** The whole frames before the first damage. */
export function soundFrames(bytes: Buffer) {
  const sound: ReturnType<typeof wholeFrames> = []
  for (const frame of wholeFrames(bytes)) if (frame.start === (sound.at(-1)?.end ?? 0)) sound.push(frame)
  return sound
}

/** Each prompt and each reply has a name, such as `prompt-a12.0` for the first one of step 12, in root a. */
export function turnsIn(bytes: Buffer) {
  return wholeFrames(bytes).flatMap(({ text }) => text.match(/\b(?:prompt|reply)-[a-z]\d+\.\d+/g) ?? [])
}
