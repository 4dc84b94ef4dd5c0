// A repository's metadata is JSON lines, each in a frame of its own, so that nobody holds the whole text.
import type * as z from 'zod/mini'
import { makeFrame } from '../../../frames/encode.js'
import { frameEnds, FrameScanner, MAX_BLOCK_BYTES } from '../../../frames/scanner.js'
import { decodeAlone } from '../../../frames/shared-calls.js'
import { msg } from '../../../messages/message.js'
import { mapConcurrently } from '../../../system/concurrency.js'
import { noteAllocation } from '../../../system/garbage.js'
import { jsonBytes, type Parsed, parseJson } from '../../../system/json.js'

const MAX_LINE_BYTES = 256e6
/** One is parsed or written out while the thread pool works on the next. */
const LINES_AT_ONCE = 2

export async function encodeLines(lines: object[]): Promise<Buffer> {
  return Buffer.concat(await mapConcurrently(lines, LINES_AT_ONCE, (line) => makeFrame(jsonBytes(line))))
}

/** The complete frames at the start of a file. */
export function framesIn(bytes: Buffer): Buffer[] {
  return frameEnds(bytes).map((end, at, ends) => bytes.subarray(ends[at - 1], end))
}

export async function decodeLine<Schema extends z.ZodMiniType>(
  schema: Schema,
  frame: Buffer | undefined,
): Promise<Parsed<z.infer<Schema>>> {
  if (!frame) return { fault: msg('repository.line-missing') }
  const scanner = new FrameScanner()
  scanner.push(frame)
  if (scanner.blocks * MAX_BLOCK_BYTES > MAX_LINE_BYTES) return { fault: msg('repository.line-too-long') }
  const text = await decodeAlone(frame)
  if (!text) return { fault: msg('repository.undecodable') }
  noteAllocation(text.length)
  return parseJson(schema, text)
}

export async function decodeLines<Schema extends z.ZodMiniType>(
  schema: Schema,
  frames: Buffer[],
): Promise<Parsed<z.infer<Schema>[]>> {
  const values: z.infer<Schema>[] = []
  for (const line of await mapConcurrently(frames, LINES_AT_ONCE, (frame) => decodeLine(schema, frame))) {
    if (line.fault !== undefined) return { fault: line.fault }
    values.push(line.value)
  }
  return { value: values }
}
