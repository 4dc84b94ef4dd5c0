import { isUtf8 } from 'node:buffer'

/** What GBK looks like in the rare case that it is valid UTF-8 too, as 目录 is. */
const TWO_BYTE_LETTERS = /^[^\u0800-\uffff]*$/

/** A name in a ZIP or a tar that states no encoding. Chinese Windows writes GBK there, and other systems UTF-8. */
export function decodeName(bytes: Buffer, { isFromWindows = false } = {}): string {
  const text = bytes.toString()
  const isGbk = !isUtf8(bytes) || (isFromWindows && TWO_BYTE_LETTERS.test(text))
  return isGbk ? new TextDecoder('gb18030').decode(bytes) : text
}
