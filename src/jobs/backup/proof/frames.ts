// What a damaged log still holds, found without trusting its framing.
import { MAX_HEADER_BYTES, readHeader } from '../../../dsh/log/header.js'
import { NEWLINE } from '../../../dsh/log/lines.js'
import type { AnyLog } from '../../../dsh/log/log.js'
import { HUGE_FRAME_BLOCKS } from '../../../frames/batcher.js'
import { FrameScanner, MAGIC_BYTES } from '../../../frames/scanner.js'
import { decodeAlone } from '../../../frames/shared-calls.js'
import { Checksum } from '../../../system/checksum.js'
import { attempt } from '../../../system/errors.js'

/** A longer piece is handed on in parts, of which none is judged to be debris. */
const MAX_PIECE_BYTES = 8 * 1024 * 1024

interface Piece {
  bytes: Buffer
  isPart: boolean
}

/** Where the piece that starts `bytes` ends: at the next magic number or, in a plain log, after a line. */
function endOfPiece(bytes: Buffer, compressed: boolean): number | undefined {
  const found = compressed ? bytes.indexOf(MAGIC_BYTES, 1) : bytes.indexOf(NEWLINE)
  if (found < 0) return undefined
  return compressed ? found : found + 1
}

async function* piecesOf(log: AnyLog): AsyncGenerator<Piece> {
  const { compressed } = log
  let held: Buffer = Buffer.alloc(0)
  let isPart = false
  for await (const chunk of log.read()) {
    held = Buffer.concat([held, chunk])
    for (let end = endOfPiece(held, compressed); end !== undefined; end = endOfPiece(held, compressed)) {
      yield { bytes: held.subarray(0, end), isPart }
      held = held.subarray(end)
      isPart = false
    }
    if (held.length <= MAX_PIECE_BYTES) continue
    isPart = true
    yield { bytes: held.subarray(0, MAX_PIECE_BYTES), isPart }
    held = held.subarray(MAX_PIECE_BYTES)
  }
  if (held.length > 0) yield { bytes: held, isPart }
}

/** The piece without what follows its frame, such as zeros or a frame that has lost its magic number. */
function frameIn({ bytes }: Piece, compressed: boolean): Buffer {
  const end = compressed ? new FrameScanner().firstFrameEnd(bytes) : 0
  return end > 0 ? bytes.subarray(0, end) : bytes
}

async function isDebris(frame: Buffer, compressed: boolean): Promise<boolean> {
  if (!compressed) return attempt((): unknown => JSON.parse(frame.toString())) === undefined
  const scanner = new FrameScanner()
  if (scanner.firstFrameEnd(frame) === 0) return true
  return scanner.blocks <= HUGE_FRAME_BLOCKS && (await decodeAlone(frame)) === undefined
}

function checksumOfBytes(bytes: Buffer): string {
  return new Checksum().update(bytes).hex
}

/**
 * Whether every frame of `damaged` that still decodes, before or behind the damage, is in `holder` byte for byte. A
 * file that shares no frame with it may be something else altogether, and is held only if it is blank.
 */
export async function holdsFramesOf(holder: AnyLog, damaged: AnyLog): Promise<boolean> {
  const held = new Set<string>()
  for await (const piece of piecesOf(holder)) held.add(checksumOfBytes(frameIn(piece, holder.compressed)))

  const { compressed } = damaged
  let sharesFrame = false
  let isBlank = true
  for await (const piece of piecesOf(damaged)) {
    const frame = frameIn(piece, compressed)
    const isShared = held.has(checksumOfBytes(frame))
    const isAccountedFor = isShared || (await isHeader(frame, compressed))
    if (!isAccountedFor && (piece.isPart || !(await isDebris(frame, compressed)))) return false
    sharesFrame ||= isAccountedFor
    isBlank &&= frame.every((byte) => byte === 0)
  }
  return sharesFrame || isBlank
}

/** A move gives a log another header. */
async function isHeader(frame: Buffer, compressed: boolean): Promise<boolean> {
  return frame.length <= MAX_HEADER_BYTES && (await readHeader(frame, compressed)).header !== undefined
}
