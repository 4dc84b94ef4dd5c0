import { msg, type Text } from '../../messages/message.js'
import type { Job } from '../../system/job.js'

export type Severity = 'stops-dsh' | 'loses-session' | 'cosmetic'

export interface Finding {
  /** Stable; docs/doctor.md lists them. */
  code: string
  severity: Severity
  message: Text
  session?: string
  /** Within the root, or a project folder. */
  path?: string
  /** One line: what `--fix` does about it, or what the user can do. Once it is repaired, `afterFix` or nothing. */
  fix: Text
  /** What the user may still want to do after the repair. */
  afterFix?: Text
  /** Whether `--fix` repairs it. */
  repairable: boolean
  /** The command for each option, where there is a choice. */
  choices?: string[]
}

export interface ShownFinding extends Finding {
  message: string
  fix: string
  afterFix?: string
}

export function showFinding(finding: Finding, job: Job): ShownFinding {
  const { afterFix, ...others } = finding
  const shown = { ...others, message: job.say(finding.message), fix: job.say(finding.fix) }
  return afterFix === undefined ? shown : { ...shown, afterFix: job.say(afterFix) }
}

/** A finding before it is known what can be done about it. */
export type Symptom = Omit<Finding, 'fix' | 'repairable'>

export interface Choice {
  reason: Text
  /** Each can be given to `--keep`. */
  options: string[]
}

export function asRepaired({ afterFix = '', ...finding }: Finding): Finding {
  return { ...finding, fix: afterFix }
}

export const UNREADABLE_FIX = msg('doctor.fix-unreadable')
