import { decodeText } from '../frames/decode.js'
import { startOf } from '../system/chunks.js'
import type { LogFile } from './log-file.js'
import { type Header, MAX_HEADER_BYTES, readHeader } from './log/header.js'

/** The header of a log whose first frame holds more than the header, as when it was recompressed whole. */
export async function headerInFirstLine(log: LogFile): Promise<Header | undefined> {
  const start = await startOf(decodeText(log.read()), MAX_HEADER_BYTES)
  return (await readHeader(start, false)).header
}
