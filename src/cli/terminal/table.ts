import stringWidth from 'fast-string-width'
import { memoize } from '../../system/collections.js'
import { harmless, type Line } from './text.js'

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

const wideWidthOf = memoize((text: string) => stringWidth(text))

function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : wideWidthOf(text)
}

export function fit(text: string, width: number, from: 'end' | 'start' = 'end'): string {
  if (widthOf(text) <= width) return text
  const letters = [
    ...new Intl.Segmenter().segment(from === 'end' ? text.slice(0, 8 * width) : text.slice(-8 * width)),
  ].map(({ segment }) => segment)
  let used = 1
  const fitting = (from === 'end' ? letters : letters.reverse()).filter((letter) => (used += widthOf(letter)) <= width)
  return from === 'end' ? `${fitting.join('')}…` : `…${fitting.reverse().join('')}`
}

/** Lines up wide characters too. In a terminal it fits the window; in a pipe nothing is cut. */
export function table<Row>(rows: Row[], all: Column<Row>[], window = process.stdout.columns || Infinity): Line[] {
  const columns = all.filter(({ needsWindow = 0 }) => window >= needsWindow)
  const cells = [
    columns.map(({ title }) => title),
    ...rows.map((row) => columns.map(({ cell }) => harmless(cell(row)))),
  ]
  const widths = columns.map((_, at) => cells.reduce((widest, row) => Math.max(widest, widthOf(row[at]!)), 0))
  for (let excess = widths.reduce((total, width) => total + GAP.length + width) - window; excess > 0; excess--) {
    const widest = Math.max(...widths.filter((_, at) => columns[at]!.shrink))
    if (widest <= MIN_WIDTH) break
    widths[widths.findIndex((width, at) => width === widest && columns[at]!.shrink)]!--
  }

  const layOut = (row: string[]): string => {
    const padded = columns.map(({ align, shrink }, at) => {
      const text = window === Infinity ? row[at]! : fit(row[at]!, widths[at]!, shrink)
      const padding = ' '.repeat(widths[at]! - widthOf(text))
      return align === 'right' ? padding + text : text + padding
    })
    const line = padded.join(GAP).trimEnd()
    return window === Infinity ? line : fit(line, window)
  }
  const [titles, ...lines] = cells.map(layOut)
  return [{ text: titles!, style: 'bold' }, ...lines]
}
