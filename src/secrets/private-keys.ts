// Finds a private key however a tool printed it: with line numbers, as a diff, as a search's matches or as a program's strings.
import type { Secret } from './secret.js'

/** PEM and OpenSSH, PGP, SSH2, and PuTTY. */
const BEGIN = /----[- ]BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?[- ]----|Private-Lines: \d+/g
const END = /----[- ]END |Private-MAC:/
const MAX_PRINTED_LENGTH = 32 * 1024
/** A key that was put on one line has spaces where its lines ended. */
const LINE_END = /\n|(?<=[A-Za-z0-9+/=]{40}) (?=[A-Za-z0-9+/=])/
const FULL_LINE = /[A-Za-z0-9+/=]{40,}/g
const SHORT_LINE = /[A-Za-z0-9+/=]{8,}/g
const HEADER = /\b(?:Proc-Type|DEK-Info|Version|Comment|Charset|Subject): /
const MAX_HEADER_LINES = 10

/** `printed` follows the first line's marker. The key's end may be missing, as when a tool printed the first lines. */
function linesOfKey(printed: string): string[] {
  const [beforeEnd = '', afterEnd] = printed.split(END, 2)
  const lines = beforeEnd.split(LINE_END)
  const lastHeader = lines.slice(0, MAX_HEADER_LINES).findLastIndex((line) => HEADER.test(line))
  // An empty line may follow the headers, or stand in their place.
  const startOfBody = Math.max(0, lastHeader) + 2
  const found: string[] = []
  for (const [at, line] of lines.entries()) {
    const full = line.match(FULL_LINE)
    // Only PGP's checksum and the start of the last marker's line can follow the last line.
    const isLast = afterEnd !== undefined && at >= lines.length - 3
    if (full) found.push(...full)
    else if (isLast && found.length > 0) return [...found, ...(line.match(SHORT_LINE)?.slice(-1) ?? [])]
    else if (at >= startOfBody) break
  }
  return found
}

export function findPrivateKeys(text: string): Secret[] {
  return [...text.matchAll(BEGIN)].flatMap(({ index, 0: marker }) => {
    const lines = linesOfKey(text.slice(index + marker.length, index + MAX_PRINTED_LENGTH))
    return lines.length > 0 ? [{ kind: 'privatekey', value: lines.join('\n') }] : []
  })
}
