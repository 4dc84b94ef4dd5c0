export type Severity = 'stops-dsh' | 'loses-session' | 'cosmetic'

export interface Finding {
  /** Stable; docs/doctor.md lists them. */
  code: string
  severity: Severity
  message: string
  session?: string
  /** Within the root, or a project folder. */
  path?: string
  /** One line: what `--fix` does about it, or what the user can do. Once it is repaired, `afterFix` or nothing. */
  fix: string
  /** What the user may still want to do after the repair. */
  afterFix?: string
  /** Whether `--fix` repairs it. */
  repairable: boolean
  /** The command for each option, where there is a choice. */
  choices?: string[]
}

/** A finding before it is known what can be done about it. */
export type Symptom = Omit<Finding, 'fix' | 'repairable'>

export function asRepaired({ afterFix = '', ...finding }: Finding): Finding {
  return { ...finding, fix: afterFix }
}

export const UNREADABLE_FIX = 'Give your user the right to read it, or check the disk.'
