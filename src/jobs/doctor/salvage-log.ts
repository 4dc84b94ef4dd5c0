// Gets a usable generation out of a file that DSH refuses, where its bytes allow it.
import { inRoot } from '../../dsh/layout.js'
import { type LogFile, readFileHeader } from '../../dsh/log-file.js'
import type { Header } from '../../dsh/log/header.js'
import { NEWLINE } from '../../dsh/log/lines.js'
import { type AnyLog, Log, makeLog, textOf } from '../../dsh/log/log.js'
import { headerInFirstLine } from '../../dsh/recompressed.js'
import type { Root } from '../../dsh/root.js'
import { decodeFrames } from '../../frames/decode.js'
import { FrameScanner } from '../../frames/scanner.js'
import { encodeLines } from '../../session/patch.js'
import { type Chunks, concat, slice } from '../../system/chunks.js'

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
async function splitHeaderOff(whole: AnyLog, header: Header): Promise<Log | undefined> {
  let end = 0
  const scanner = new FrameScanner({
    onFrame(at) {
      end ||= at
    },
  })
  for await (const chunk of whole.read()) if (!end) scanner.push(chunk)
  const first = (): Chunks => slice(whole.read(), 0, end || whole.size)
  if (!(await decodes(first()))) return undefined
  return makeLog(whole.path, header, true, () =>
    concat(encodeLines(afterFirstLine(textOf(first(), whole)), true), slice(whole.read(), end || whole.size)),
  )
}

async function withOwnHeader(root: string, file: LogFile): Promise<Log | undefined> {
  const { path, size } = file
  const logOf = (header: Header, headerBytes: number, compressed: boolean): Log =>
    new Log({ path, size, header, headerBytes, compressed, version: header.version, read: () => file.read() })
  if (file.header) return logOf(file.header, file.headerBytes, file.compressed)
  const buried = file.compressed ? await headerInFirstLine(file) : undefined
  if (buried) return splitHeaderOff(file, buried)
  // It may have been decompressed or compressed and kept its name.
  const { header, headerBytes } = await readFileHeader(inRoot(root, path), !file.compressed)
  return header && logOf(header, headerBytes, !file.compressed)
}

/** The file as a generation in the root's encoding, or undefined if it holds none. */
export async function salvageLog({ path: root, compressed }: Root, file: LogFile): Promise<Log | undefined> {
  const log = await withOwnHeader(root, file)
  if (!log || log.compressed === compressed) return log
  if (log.compressed && !(await decodes(log.read()))) return undefined
  return makeLog(log.path, log.header, compressed, () => encodeLines(log.text(), compressed))
}
