// Everything that reaches the terminal goes through here, so users' text stays text.
import { harmless } from '../../system/harmless.js'

type Stream = NodeJS.WriteStream

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 }
export type Style = keyof typeof STYLES

export interface StyledLine {
  text: string
  style?: Style
}

export type Line = string | StyledLine

/** `hasColors` honours NO_COLOR. */
export function renderLines(stream: Stream, lines: Line[]): string {
  const isColoured = stream.isTTY && stream.hasColors()
  const render = (line: Line): string => {
    const { text, style } = typeof line === 'string' ? { text: line, style: undefined } : line
    return style && isColoured ? `\x1b[${STYLES[style]}m${harmless(text)}\x1b[0m\n` : `${harmless(text)}\n`
  }
  return lines.map(render).join('')
}

export function writeLines(stream: Stream, lines: Line[]): void {
  if (lines.length > 0) stream.write(renderLines(stream, lines))
}
