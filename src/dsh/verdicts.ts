// What a fault under sessions/ does to one version of DSH. rules.ts finds the faults, for all of them.
import nodePath from 'node:path'
import { isAbsoluteOn } from '../system/paths.js'
import type { DshVersion } from './dsh-version.js'
import { byVersion, NEWEST_KNOWN_VERSION } from './layout.js'
import { refusalOf } from './log/header-rules.js'
import { type LogFault, type LogPlace, stopsDsh } from './rules.js'

export type Effect = 'stops-dsh' | 'hides-session' | 'none'

const NEWEST_FORMAT: Record<DshVersion, number> = { '0.1': 0, '0.2': NEWEST_KNOWN_VERSION }

export function knowsFormat(dsh: DshVersion, version: number): boolean {
  return version <= NEWEST_FORMAT[dsh]
}

/** The one generation of a session that DSH looks at. 0.1 knows only its own file's name. */
export function generationReadBy<Log extends { version: number }>(dsh: DshVersion, logs: Log[]): Log | undefined {
  return dsh === '0.1' ? logs.find(({ version }) => version === 0) : logs.toSorted(byVersion).at(-1)
}

/** Whether DSH gives up on the header before it asks if the log is in the right place. */
function passesOver(dsh: DshVersion, { header }: LogPlace): boolean {
  if (!header) return false
  const refusal = refusalOf(header, dsh)
  if (refusal) return !refusal.stopsDsh
  const isForeign = header.cwd !== undefined && !isAbsoluteOn(nodePath, header.cwd)
  return dsh === '0.2' && (isForeign || !knowsFormat(dsh, header.version))
}

/** `neighbours` are all the logs in the faulty one's folder. */
export function effectOf(fault: LogFault, neighbours: LogPlace[], dsh: DshVersion): Effect {
  const { code, log } = fault
  if (code === 'loose-log') return 'stops-dsh'
  if (code === 'mixed-encoding' && (dsh === '0.2' || log.version === 0)) return 'stops-dsh'
  const read = generationReadBy(dsh, neighbours)
  if (!read) return 'hides-session'
  if (read.version !== log.version) return 'none'

  switch (code) {
    case 'bad-first-frame':
    case 'header-not-alone':
      return dsh === '0.1' ? 'stops-dsh' : 'hides-session'
    case 'version-mismatch':
      return dsh === '0.2' ? 'stops-dsh' : 'hides-session'
    case 'misplaced-log':
    case 'duplicate-session':
      return passesOver(dsh, log) ? 'hides-session' : 'stops-dsh'
    default:
      return stopsDsh(fault) ? 'stops-dsh' : 'hides-session'
  }
}
