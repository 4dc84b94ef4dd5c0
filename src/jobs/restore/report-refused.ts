// A restored session that DSH will not open has to be named.
import type { DshVersion } from '../../dsh/dsh-version.js'
import { causeOf, readerOf, type Refusal } from '../../dsh/events/reader.js'
import type { Log } from '../../dsh/log/log.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { msg, type Text } from '../../messages/message.js'
import { refusalIn } from '../../session/mend/mend-log.js'
import type { Problem, Reporter } from '../../system/job.js'

export function refusedLog(root: string, dsh: DshVersion, { header }: Log, cause: Text): Problem {
  const session = header.id
  const command = commandFor(root, 'doctor', '--deep')
  return { code: 'refused-log', session, message: msg('events.restored-refused', { session, dsh, cause, command }) }
}

/** A plugin can teach DSH a type of event, but not for a log that has yet to be upgraded. */
export function describeRefusal(refusal: Refusal, dsh: DshVersion, { header }: Log): Text {
  const cause = causeOf(refusal)
  const mayBeKnown = refusal.rule === 'unknown-event' && readerOf(dsh, header).name !== 'upgrade'
  return mayBeKnown ? msg('events.unless-known', { cause }) : cause
}

/** Nothing is mended for 0.1, which reads only v0. A log whose facts raise no suspicion is not decoded. */
export async function reportRefusedBy01(root: string, logs: Log[], report: Reporter): Promise<void> {
  for (const log of logs) {
    if (log.version !== 0 || !(await log.facts()).isSuspect) continue
    const refusal = await refusalIn(log, { dsh: '0.1' })
    if (refusal) report.problems.push(refusedLog(root, '0.1', log, describeRefusal(refusal, '0.1', log)))
  }
}
