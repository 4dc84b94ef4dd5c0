// Nobody watches a nightly backup, so whoever runs any command is told that one has stopped working.
import { recordedProblems, withLastRun } from '../jobs/schedule/health.js'
import { activePlugins, pluginProblems } from '../jobs/schedule/plugin-state.js'
import { readSchedules } from '../jobs/schedule/records.js'
import { toPackError } from '../system/errors.js'
import { say, t } from './language.js'
import { writeLines } from './terminal/text.js'

function reminders(): string[] {
  try {
    const problems = [
      ...readSchedules().map(withLastRun).flatMap(recordedProblems),
      ...activePlugins().flatMap(pluginProblems),
    ]
    return problems.map(({ message }) => say(message))
  } catch (error) {
    return [t('cli.schedule-unknown', { reason: toPackError(error).text })]
  }
}

/** Leaves the exit status alone, which is that of the command's own job. */
export function remindOfSchedules(): void {
  const lines = reminders().map((message) => ({ text: t('cli.warning', { message }), style: 'yellow' as const }))
  if (lines.length > 0) writeLines(process.stderr, [...lines, `  ${t('cli.see-schedules')}`])
}
