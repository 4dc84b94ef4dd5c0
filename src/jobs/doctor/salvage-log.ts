// Gets a usable generation out of a file that DSH refuses, where its bytes allow it.
import { encodeHeader, type Header } from '../../dsh/log/header.js'
import { copyOfFile, type LogFile, readFileHeader } from '../../dsh/inventory.js'
import { inRoot } from '../../dsh/layout.js'
import { NEWLINE } from '../../dsh/log/lines.js'
import { bodyOf, type LogCopy, textOf } from '../../dsh/log/log-copy.js'
import { encodeLines } from '../../session/patch.js'
import { headerInFirstLine } from '../../dsh/recompressed.js'
import { decodeFrames } from '../../frames/decode.js'
import { FrameScanner } from '../../frames/scanner.js'
import { type Chunks, concat, slice } from '../../system/chunks.js'

async function assemble(header: Header, compressed: boolean, body: () => Chunks): Promise<LogCopy> {
  const start = await encodeHeader(header, compressed)
  let size = start.length
  for await (const chunk of body()) size += chunk.length
  return {
    header,
    version: header.version,
    compressed,
    headerBytes: start.length,
    size,
    read: () => concat([start], body()),
  }
}

export function withHeader(log: LogCopy, header: Header): Promise<LogCopy> {
  return assemble(header, log.compressed, () => bodyOf(log))
}

async function decodes(chunks: Chunks): Promise<boolean> {
  for await (const { fault } of decodeFrames(chunks)) if (fault) return false
  return true
}

async function* afterFirstLine(text: Chunks): AsyncGenerator<Buffer> {
  let isPast = false
  for await (const chunk of text) {
    const start: number = isPast ? 0 : chunk.indexOf(NEWLINE) + 1
    isPast ||= start > 0
    if (isPast) yield chunk.subarray(start)
  }
}

/** Only the first frame is made anew. */
async function splitHeaderOff(whole: LogCopy, header: Header): Promise<LogCopy | undefined> {
  let end = 0
  const scanner = new FrameScanner({
    onFrame(at) {
      end ||= at
    },
  })
  for await (const chunk of whole.read()) if (!end) scanner.push(chunk)
  const first = (): Chunks => slice(whole.read(), 0, end || whole.size)
  if (!(await decodes(first()))) return undefined
  return assemble(header, true, () =>
    concat(encodeLines(afterFirstLine(textOf(first(), whole)), true), slice(whole.read(), end || whole.size)),
  )
}

async function withOwnHeader(root: string, file: LogFile): Promise<LogCopy | undefined> {
  const copy = copyOfFile(root, file)
  if (file.header) return { ...copy, version: file.header.version }
  const buried = file.compressed ? await headerInFirstLine(root, file) : undefined
  if (buried) return splitHeaderOff(copy, buried)
  // It may have been decompressed or compressed and kept its name.
  const { header, headerBytes } = await readFileHeader(inRoot(root, file.path), !file.compressed)
  return header && { ...copy, header, headerBytes, version: header.version, compressed: !file.compressed }
}

/** The file as a generation in the root's encoding, or undefined if it holds none. */
export async function salvageLog(root: string, file: LogFile, compressed: boolean): Promise<LogCopy | undefined> {
  const log = await withOwnHeader(root, file)
  if (!log || log.compressed === compressed) return log
  if (log.compressed && !(await decodes(log.read()))) return undefined
  return assemble(log.header!, compressed, () => encodeLines(textOf(bodyOf(log), log), compressed))
}
