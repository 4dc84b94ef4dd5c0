import type { Progress } from '../../system/job.js'
import { formatBytes, formatDuration } from '../../system/words.js'
import { t } from '../language.js'
import { fit, widthOf } from './table.js'

/** Quick work shows no bar. */
const QUIET_MS = 400
const REDRAW_MS = 100
const MAX_BAR_WIDTH = 30

export function progressLine({ phase, done, total }: Progress, elapsedMs: number, window: number): string {
  const rate = done / Math.max(elapsedMs, 1)
  const speed = done > 0 ? `  ${formatBytes(rate * 1000)}/s` : ''
  if (total === 0) return fit(`${phase}  ${formatBytes(done)}${speed}`, window - 1)
  const left = done > 0 ? `  ${t('cli.time-left', { time: formatDuration((total - done) / rate) })}` : ''
  const figures = `${String(Math.floor((100 * done) / total)).padStart(3)}%${speed}${left}`
  const width = Math.max(0, Math.min(MAX_BAR_WIDTH, window - widthOf(phase) - 36))
  const bar = '#'.repeat(Math.round((width * done) / total)).padEnd(width, '-')
  return fit(`${phase} ${width > 0 ? `[${bar}] ` : ''}${figures}`, window - 1)
}

/** One line on standard error, if that is a terminal. */
export class ProgressBar {
  #nextDraw = Date.now() + QUIET_MS
  #phaseStart = Date.now()
  #last: Progress | undefined
  #isShown = false

  update(progress: Progress): void {
    const now = Date.now()
    if (progress.phase !== this.#last?.phase || progress.done < this.#last.done) this.#phaseStart = now
    this.#last = progress
    if (now < this.#nextDraw || !process.stderr.isTTY || process.env.TERM === 'dumb') return
    this.#nextDraw = now + REDRAW_MS
    this.#isShown = true
    process.stderr.write(`\r${progressLine(progress, now - this.#phaseStart, process.stderr.columns || 80)}\x1b[K`)
  }

  clear(): void {
    if (this.#isShown) process.stderr.write('\r\x1b[K')
    this.#isShown = false
  }
}
