// A flipped bit in a block's length can make a frame seem to run past the end of its file, as a torn one does.
import { HUGE_FRAME_BLOCKS } from './batcher.js'
import { FrameScanner, magicOffsets } from './scanner.js'
import { decodeAlone } from './shared-calls.js'

/** The first magic number after the damage is nearly always a frame's. */
const MAX_TRIES = 16

/** Whether a whole frame lies within what looks like a torn one. DSH would cut it off with the rest. */
export async function hidesWholeFrame(tornBytes: Buffer): Promise<boolean> {
  let tries = 0
  for (const offset of magicOffsets(tornBytes)) {
    const rest = tornBytes.subarray(offset)
    const scanner = new FrameScanner()
    const end = scanner.firstFrameEnd(rest)
    if (end > 0 && scanner.blocks <= HUGE_FRAME_BLOCKS && (await decodeAlone(rest.subarray(0, end)))) return true
    tries++
    if (tries === MAX_TRIES) break
  }
  return false
}
