// Finds a private key however a tool printed it: with line numbers, as a diff, as a search's matches or as a program's strings.
import type { Secret } from './secret.js'

const BEGIN = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/g
const END = '-----END '
const MAX_PRINTED_LENGTH = 32 * 1024
/** A key that was put on one line has spaces where its lines ended. */
const LINE_END = /\n|(?<=[A-Za-z0-9+/=]{40}) (?=[A-Za-z0-9+/=])/
const FULL_LINE = /[A-Za-z0-9+/=]{40,}/g
const SHORT_LINE = /[A-Za-z0-9+/=]{8,}/g
/** An encrypted key has two headers and an empty line first. */
const ENCRYPTION_HEADERS = /^[^\n]*\n[^\n]*Proc-Type:[^\n]*\n[^\n]*\n[^\n]*/

/** `printed` follows the first line's marker. The key's end may be missing, as when a tool printed the first lines. */
function linesOfKey(printed: string): string[] {
  const lines = printed.replace(ENCRYPTION_HEADERS, '').split(LINE_END)
  const found: string[] = []
  for (const [at, line] of lines.entries()) {
    const [beforeEnd = '', afterEnd] = line.split(END)
    const full = beforeEnd.match(FULL_LINE)
    const isLast = afterEnd !== undefined || lines[at + 1]?.includes(END)
    if (full) found.push(...full)
    else if (isLast && found.length > 0) found.push(...(beforeEnd.match(SHORT_LINE)?.slice(-1) ?? []))
    if (afterEnd !== undefined || (!full && at > 0)) break
  }
  return found
}

export function findPrivateKeys(text: string): Secret[] {
  return [...text.matchAll(BEGIN)].flatMap(({ index, 0: marker }) => {
    const lines = linesOfKey(text.slice(index + marker.length, index + MAX_PRINTED_LENGTH))
    return lines.length > 0 ? [{ kind: 'privatekey', value: lines.join('\n') }] : []
  })
}
