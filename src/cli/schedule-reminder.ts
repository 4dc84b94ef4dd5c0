// Nobody watches a nightly backup, so whoever runs any command is told that one has stopped working.
import { recordedProblems, withLastRun } from '../jobs/schedule/health.js'
import { readSchedules } from '../jobs/schedule/records.js'
import { render } from '../messages/render.js'
import { toPackError } from '../system/errors.js'
import { writeLines } from './terminal/text.js'

function reminders(): string[] {
  try {
    const problems = readSchedules().map(withLastRun).flatMap(recordedProblems)
    return problems.map(({ message }) => render(message))
  } catch (error) {
    return [`The state of the nightly backup is not known. ${toPackError(error).message}`]
  }
}

/** Leaves the exit status alone, which is that of the command's own job. */
export function remindOfSchedules(): void {
  const lines = reminders().map((message) => ({ text: `warning: ${message}`, style: 'yellow' as const }))
  if (lines.length > 0)
    writeLines(process.stderr, [...lines, '  `dsh-pack schedule status` shows each nightly backup.'])
}
