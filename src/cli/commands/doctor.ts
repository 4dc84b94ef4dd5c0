import type { Command } from 'commander'
import { doctor, type DoctorOptions, type DoctorResult } from '../../jobs/doctor/doctor.js'
import type { Severity, ShownFinding } from '../../jobs/doctor/finding.js'
import { msg, sentences } from '../../messages/message.js'
import { formatBytes } from '../../system/words.js'
import { say, t } from '../language.js'
import { addChangeOptions, repeatable, withExamples } from '../options.js'
import { run } from '../run.js'
import type { Line, Style } from '../terminal/text.js'
import type { View } from '../view.js'
import { rootFlagOf } from '../views.js'

const STYLES: Record<Severity, Style> = { 'stops-dsh': 'red', 'loses-session': 'yellow', cosmetic: 'dim' }
const MAX_COSMETIC_OF_A_KIND = 5

export function define(command: Command): void {
  command
    .option('--deep', t('help.doctor-deep'))
    .option('--fix', t('help.fix'))
    .option('--keep <path>', t('help.keep'), repeatable)
    .option('--upgrade', t('help.upgrade'))
    .option('--ignore-event <type>', t('help.ignore-event'), repeatable)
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
  return [...Map.groupBy(findings, ({ severity, code }) => `${severity} ${code}`).values()].flatMap((kind) => {
    const shown = kind[0]!.severity === 'cosmetic' ? kind.slice(0, MAX_COSMETIC_OF_A_KIND) : kind
    const lines = shown.flatMap(({ severity, code, message, fix, choices = [] }): Line[] => {
      const label = t(`cli.severity-${severity}`)
      return [
        { text: `${prefix}[${label}] ${code}: ${message}`, style: STYLES[severity] },
        ...[fix, ...choices].filter(Boolean).map((advice) => `    ${advice}`),
      ]
    })
    return shown.length < kind.length
      ? [...lines, `    ${t('cli.more-findings', { count: kind.length - shown.length })}`]
      : lines
  })
}

function doctorView(
  { root, dsh, findings, repaired, sessions, archived, dryRun, change }: DoctorResult,
  { deep, upgrade }: DoctorOptions,
  rootFlag: string,
): View {
  const isSound = msg(repaired.length > 0 ? 'cli.nothing-else-wrong' : 'cli.nothing-wrong')
  const verdict = sentences(
    msg('cli.examined', { root, dsh, count: sessions }),
    repaired.length > 0 && msg(dryRun ? 'cli.repairs-dry' : 'cli.repairs', { count: repaired.length }),
    findings.length > 0 ? msg('cli.problems-found', { count: findings.length }) : isSound,
  )
  const scope = `${deep ? ' --deep' : ''}${upgrade ? ' --upgrade' : ''}`
  const nextSteps: [boolean, string][] = [
    [dryRun && repaired.length > 0, t('cli.run-for-real')],
    [findings.some(({ repairable }) => repairable), t('cli.run-fix', { deep: scope, flags: rootFlag })],
    [change !== null, t('cli.start-or-undo', { flags: rootFlag })],
    [!deep && findings.length === 0, t('cli.run-deep', { flags: rootFlag })],
  ]
  return {
    lines: [
      ...findingLines(repaired, `${t(dryRun ? 'cli.would-repair' : 'cli.repaired')} `),
      ...findingLines(findings),
      say(verdict),
      ...(archived.sessions > 0
        ? [t('cli.archived-size', { count: archived.sessions, size: formatBytes(archived.size) })]
        : []),
    ],
    next: nextSteps.find(([applies]) => applies)?.[1],
    showsProblems: true,
  }
}
