import * as z from 'zod/mini'
import { makeRawFrame } from '../../frames/encode.js'
import { FrameScanner } from '../../frames/scanner.js'
import { decodeWholeFrames } from '../../frames/shared-calls.js'
import { msg, type Text } from '../../messages/message.js'
import { jsonBytes, parseJson } from '../../system/json.js'
import { NEWLINE } from './lines.js'

export const naturalSchema = z.int().check(z.nonnegative())

export const headerSchema = z.object({
  type: z.literal('session'),
  version: naturalSchema,
  id: z.string().check(z.minLength(1)),
  createdAt: naturalSchema,
  cwd: z.optional(z.string().check(z.minLength(1))),
  parentSession: z.optional(z.string()),
  origin: z.optional(z.string()),
  agentPreset: z.optional(z.string()),
  isSeeded: z.optional(z.boolean()),
  seedLength: z.optional(naturalSchema),
})

/** The first line of a log. The object also holds every key that is not listed here, in the file's order. */
export type Header = z.infer<typeof headerSchema>

export interface HeaderFault {
  code: 'empty-log' | 'torn-header' | 'no-header' | 'bad-first-frame' | 'header-not-alone' | 'unreadable-log'
  cause: Text
}

export type HeaderResult =
  | { header: Header; headerBytes: number; fault?: undefined }
  | { header?: undefined; headerBytes?: undefined; fault: HeaderFault }

/** A header is found within this many bytes of a log, or there is none. */
export const MAX_HEADER_BYTES = 64 * 1024
/** Enough for nearly every header, even with a long Chinese path. */
export const USUAL_HEADER_BYTES = 512
const MAX_HEADER_BLOCKS = 4

function fault(code: HeaderFault['code'], cause: Text): HeaderResult {
  return { fault: { code, cause } }
}

const TORN = fault('torn-header', msg('dsh.torn-header'))
const NOT_ALONE = fault('header-not-alone', msg('dsh.header-not-alone'))

function parseHeaderLine(line: Buffer, headerBytes: number): HeaderResult {
  const { value: header, fault: cause } = parseJson(headerSchema, line)
  return header ? { header, headerBytes } : fault('no-header', msg('dsh.no-header', { reason: cause }))
}

/**
 * Reads the header from the start of a log. Given too short a start, it answers `torn-header`. If the log has the very
 * text of `expected`, the answer holds that object.
 */
export async function readHeader(start: Buffer, compressed: boolean, expected?: Header): Promise<HeaderResult> {
  if (start.length === 0) return fault('empty-log', msg('dsh.empty-file'))
  const overlong = start.length >= MAX_HEADER_BYTES
  if (!compressed) {
    const end = start.indexOf(NEWLINE) + 1
    return end > 0 || overlong ? parseHeaderLine(start.subarray(0, end), end) : TORN
  }

  const scanner = new FrameScanner()
  const end = scanner.firstFrameEnd(overlong ? start.subarray(0, MAX_HEADER_BYTES) : start)
  const { blocks } = scanner
  const cause = end ? undefined : scanner.result.fault?.reason
  if (cause) return fault('bad-first-frame', msg('dsh.bad-first-frame', { reason: cause }))
  if (blocks > MAX_HEADER_BLOCKS || (!end && overlong)) return NOT_ALONE
  if (!end) return TORN

  const text = await decodeWholeFrames(start.subarray(0, end), blocks)
  if (!text) return fault('bad-first-frame', msg('dsh.first-frame-undecodable'))
  if (expected && text.equals(jsonBytes(expected))) return { header: expected, headerBytes: end }
  return text.length > 0 && text.indexOf(NEWLINE) === text.length - 1 ? parseHeaderLine(text, end) : NOT_ALONE
}

export async function encodeHeader(header: Header, compressed: boolean): Promise<Buffer> {
  return compressed ? makeRawFrame(jsonBytes(header)) : jsonBytes(header)
}

export function isSubagent(header: Header): boolean {
  return header.origin === 'subagent'
}

export function isFork({ isSeeded, seedLength }: Header): boolean {
  return isSeeded ?? seedLength !== undefined
}

/** A fork may name a parent too, but stands alone. */
export function parentOf(header: Header): string | undefined {
  return isSubagent(header) ? header.parentSession : undefined
}
