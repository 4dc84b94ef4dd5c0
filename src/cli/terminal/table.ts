import stringWidth from 'fast-string-width'
import { memoize } from '../../system/collections.js'
import { harmless } from '../../system/harmless.js'
import type { Line } from './text.js'

export interface Column<Row> {
  title: string
  cell: (row: Row) => string
  align?: 'right'
  /** Which end of a cell gives way in a narrow window. Other columns keep their width. */
  shrink?: 'end' | 'start'
  /** Left out of a window that is narrower than this. */
  needsWindow?: number
}

const GAP = '  '
const MIN_WIDTH = 8

/** ASCII, and the Chinese letters and punctuation that take two columns. Each is one UTF-16 unit. */
const SIMPLE = /^[ -~\u3001-\u3011\u4e00-\u9fff\uff01-\uff5e]*$/

const unusualWidthOf = memoize((text: string) => stringWidth(text))
let segmenter: Intl.Segmenter | undefined

export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length
  return SIMPLE.test(text) ? 2 * text.length - text.replace(/[^ -~]+/g, '').length : unusualWidthOf(text)
}

function lettersOf(text: string): string[] {
  if (SIMPLE.test(text)) return [...text]
  segmenter ??= new Intl.Segmenter()
  return Array.from(segmenter.segment(text), ({ segment }) => segment)
}

export function fit(text: string, width: number, from: 'end' | 'start' = 'end'): string {
  if (widthOf(text) <= width) return text
  const letters = lettersOf(from === 'end' ? text.slice(0, 8 * width) : text.slice(-8 * width))
  let used = 1
  const fitting = (from === 'end' ? letters : letters.reverse()).filter((letter) => {
    used += widthOf(letter)
    return used <= width
  })
  return from === 'end' ? `${fitting.join('')}…` : `…${fitting.reverse().join('')}`
}

/** Lines up wide characters too. In a terminal it fits the window; in a pipe nothing is cut. */
export function table<Row>(rows: Row[], all: Column<Row>[], window = process.stdout.columns || Infinity): Line[] {
  const columns = all.filter(({ needsWindow = 0 }) => window >= needsWindow)
  const cells = columns.map(({ title, cell }) => [title, ...rows.map((row) => harmless(cell(row)))])
  const cellWidths = cells.map((column) => column.map(widthOf))
  const widths = cellWidths.map((column) => column.reduce((widest, width) => Math.max(widest, width)))
  let excess = widths.reduce((total, width) => total + GAP.length + width) - window
  for (; excess > 0; excess--) {
    const widest = Math.max(...widths.filter((_, at) => columns[at]!.shrink))
    if (widest <= MIN_WIDTH) break
    widths[widths.findIndex((width, at) => width === widest && columns[at]!.shrink)]!--
  }

  const layOut = (_: unknown, row: number): string => {
    let line = ''
    for (let at = 0; at < columns.length; at++) {
      const { align, shrink } = columns[at]!
      const room = widths[at]! - cellWidths[at]![row]!
      const text = room < 0 ? fit(cells[at]![row]!, widths[at]!, shrink) : cells[at]![row]!
      const padding = ' '.repeat(room < 0 ? widths[at]! - widthOf(text) : room)
      line += (at > 0 ? GAP : '') + (align === 'right' ? padding + text : text + padding)
    }
    return excess > 0 ? fit(line.trimEnd(), window) : line.trimEnd()
  }
  const [titles, ...lines] = cells[0]!.map(layOut)
  return [{ text: titles!, style: 'bold' }, ...lines]
}
