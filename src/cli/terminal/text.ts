// Everything that reaches the terminal goes through here, so users' text stays text.
import { escapeUnit } from '../../system/words.js'

type Stream = NodeJS.WriteStream

/** Controls, and the marks that reorder or break a line. */
const UNSAFE_IN_JSON = /[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g
const UNSAFE = new RegExp(UNSAFE_IN_JSON.source.replace('[', '[\\0-\\x1f'), 'g')
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 }
export type Style = keyof typeof STYLES

export function harmless(text: string): string {
  return text.replace(UNSAFE, escapeUnit)
}

/** Indented JSON in which no character can act on a terminal. */
export function harmlessJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNSAFE_IN_JSON, escapeUnit)
}

export interface StyledLine {
  text: string
  style?: Style
}

export type Line = string | StyledLine

/** `hasColors` honours NO_COLOR. */
export function writeLines(stream: Stream, lines: Line[]): void {
  const isColoured = stream.isTTY && stream.hasColors()
  const render = (line: Line): string => {
    const { text, style } = typeof line === 'string' ? { text: line, style: undefined } : line
    return style && isColoured ? `\x1b[${STYLES[style]}m${harmless(text)}\x1b[0m\n` : `${harmless(text)}\n`
  }
  if (lines.length > 0) stream.write(lines.map(render).join(''))
}
