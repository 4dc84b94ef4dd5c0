import { decodeText } from '../frames/decode.js'
import { ChunkReader, collect } from '../system/chunks.js'
import { readFile } from '../system/read.js'
import { type Header, MAX_HEADER_BYTES, readHeader } from './log/header.js'
import type { LogFile } from './inventory.js'
import { inRoot } from './layout.js'

/** The header of a log whose first frame holds more than the header, as when it was recompressed whole. */
export async function headerInFirstLine(root: string, log: LogFile): Promise<Header | undefined> {
  const text = new ChunkReader(decodeText(readFile(inRoot(root, log.path))))
  const start = await collect(text.take(MAX_HEADER_BYTES))
  await text.close()
  return (await readHeader(start, false)).header
}
