import type { Line } from './terminal/text.js'

export interface View {
  /** The result. */
  lines: Line[]
  /** What to do next. */
  next?: string | false
  /** The lines already name the problems. */
  showsProblems?: boolean
  /** Standard output is taken by an archive. */
  toStandardError?: boolean
}
