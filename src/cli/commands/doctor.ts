import type { Command } from 'commander'
import { doctor, type DoctorOptions, type DoctorResult } from '../../jobs/doctor/doctor.js'
import type { ShownFinding, Severity } from '../../jobs/doctor/finding.js'
import { groupBy } from '../../system/collections.js'
import { count, formatBytes } from '../../system/words.js'
import { addChangeOptions, repeatable, withExamples } from '../options.js'
import { run, type View } from '../run.js'
import type { Line, Style } from '../terminal/text.js'
import { rootFlagOf } from '../views.js'

const LABELS: Record<Severity, [string, Style]> = {
  'stops-dsh': ['stops DSH', 'red'],
  'loses-session': ['loses a session', 'yellow'],
  cosmetic: ['cosmetic', 'dim'],
}
const MAX_COSMETIC_OF_A_KIND = 5

export function define(command: Command): void {
  command
    .option('--deep', 'also decode every log and check attachments')
    .option('--fix', 'repair whatever has one right answer')
    .option('--keep <path>', 'with --fix: the copy that wins a choice (repeatable)', repeatable)
  withExamples(addChangeOptions(command), 'doctor', 'doctor --deep --fix --dry-run', 'doctor --fix')

  command.action((flags: DoctorOptions) =>
    run(
      command,
      ({ common }) => doctor({ ...flags, ...common }),
      (result) => doctorView(result, flags, rootFlagOf(command)),
    ),
  )
}

function findingLines(findings: ShownFinding[], prefix = ''): Line[] {
  return [...groupBy(findings, ({ severity, code }) => `${severity} ${code}`).values()].flatMap((kind) => {
    const shown = kind[0]!.severity === 'cosmetic' ? kind.slice(0, MAX_COSMETIC_OF_A_KIND) : kind
    const lines = shown.flatMap(({ severity, code, message, fix, choices = [] }): Line[] => {
      const [label, style] = LABELS[severity]
      return [
        { text: `${prefix}[${label}] ${code}: ${message}`, style },
        ...[fix, ...choices].filter(Boolean).map((advice) => `    ${advice}`),
      ]
    })
    return shown.length < kind.length
      ? [...lines, `    ... and ${kind.length - shown.length} more of this kind; --json lists them all.`]
      : lines
  })
}

function doctorView(
  { root, dsh, findings, repaired, sessions, archived, dryRun, change }: DoctorResult,
  { deep }: DoctorOptions,
  rootFlag: string,
): View {
  const verdict =
    findings.length > 0 ? count(findings.length, 'finding') : `nothing ${repaired.length > 0 ? 'else ' : ''}is wrong`
  const repairs = repaired.length > 0 ? `${repaired.length} ${dryRun ? 'would be repaired' : 'repaired'}, ` : ''
  const nextSteps: [boolean, string][] = [
    [dryRun && repaired.length > 0, 'Run it again without --dry-run.'],
    [
      findings.some(({ repairable }) => repairable),
      `Quit DSH and run \`dsh-pack doctor${deep ? ' --deep' : ''} --fix${rootFlag}\`.`,
    ],
    [change !== null, `Start DSH. \`dsh-pack undo${rootFlag}\` takes the repair back.`],
    [
      !deep && findings.length === 0,
      `If a session does not open, \`dsh-pack doctor --deep${rootFlag}\` looks inside the logs.`,
    ],
  ]
  return {
    lines: [
      ...findingLines(repaired, dryRun ? 'would repair ' : 'repaired '),
      ...findingLines(findings),
      `${root} (DSH ${dsh}): ${count(sessions, 'session')}; ${repairs}${verdict}.`,
      ...(archived.sessions > 0
        ? [`Archived sessions (${archived.sessions}) still take ${formatBytes(archived.size)}.`]
        : []),
    ],
    next: nextSteps.find(([applies]) => applies)?.[1],
    showsProblems: true,
  }
}
