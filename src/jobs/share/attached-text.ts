// The text of an attached file, in whatever encoding it was saved.
import { isUtf8 } from 'node:buffer'
import { collect } from '../../system/chunks.js'
import type { SourceFile } from '../../system/source-file.js'

export const MAX_TEXT_FILE_BYTES = 16 * 1024 * 1024
/** Formats that can pack their text out of a scanner's sight, and have no zero byte. */
const PACKED_START = /^%PDF/

export interface AttachedText {
  text: string
  /** Gives the file's own bytes for its own text. */
  encode(text: string): Buffer
}

/** Undefined if it is no text, or too large to be held. Any encoding that leaves ASCII alone is read byte by byte. */
export async function attachedText(file: SourceFile): Promise<AttachedText | undefined> {
  if (file.size > MAX_TEXT_FILE_BYTES) return undefined
  const bytes = await collect(file.read())
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : ''
  if (mark === 'fffe') return textIn(bytes, 'utf16le')
  if (mark === 'feff') {
    const swapped = textIn(Buffer.from(bytes).swap16(), 'utf16le')
    return swapped && { text: swapped.text, encode: (text) => swapped.encode(text).swap16() }
  }
  return textIn(bytes, isUtf8(bytes) ? 'utf8' : 'latin1')
}

function textIn(bytes: Buffer, encoding: BufferEncoding): AttachedText | undefined {
  const text = bytes.toString(encoding)
  if (text.includes('\0') || PACKED_START.test(text)) return undefined
  return { text, encode: (changed) => Buffer.from(changed, encoding) }
}
