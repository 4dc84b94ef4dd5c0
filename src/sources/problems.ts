// What every command says about damage in a source, in the same words.
import { type AttachmentRef, isImage } from '../dsh/attachments.js'
import { logName } from '../dsh/layout.js'
import { isTorn, type LogFacts } from '../dsh/log/facts.js'
import type { Problem, Reporter } from '../system/job.js'
import { attachmentUses } from './describe.js'
import { logsOf, type Source, type Stray } from './source.js'

export function damagedLog(session: string, path: string, { offset, cause }: NonNullable<LogFacts['fault']>): Problem {
  const message = `Session ${session}: ${path} is damaged at byte ${offset}: ${cause}. DSH cannot open it.`
  return { code: 'damaged-log', message, session, path, offset }
}

export function strayProblem({ path, session, code, cause }: Stray, outcome: string): Problem {
  return { code, message: `${path} is not a usable log: ${cause}. ${outcome}`, session, path }
}

export function attachmentProblem(session: string, ref: AttachmentRef, state: 'missing' | 'altered'): Problem {
  const what = state === 'missing' ? 'is missing' : 'does not match its name, or cannot be read'
  const effect = isImage(ref)
    ? 'New turns will fail without it.'
    : 'The session goes on, but the agent cannot read that file as it was.'
  const message = `Session ${session}: attachment ${ref.name ?? 'image'} (sha256 ${ref.sha256}) ${what}. ${effect}`
  return { code: `${state}-attachment`, message, session }
}

function oddAttachment(session: string, label: string): Problem {
  const message = `Session ${session}: the attachment "${label}" cannot be carried, because DSH allows no such id or file name.`
  return { code: 'odd-attachment', message, session }
}

export function reportLogs(source: Source, report: Reporter): void {
  for (const log of logsOf(source)) {
    const { id } = log.header
    const { fault, oddAttachments = [] } = log.knownFacts ?? {}
    for (const label of oddAttachments) report.problems.push(oddAttachment(id, label))
    if (fault) report.problems.push(damagedLog(id, logName(log), fault))
  }
}

/** DSH mends a torn tail by itself. One is normal while DSH is writing, so a nightly backup does not mention it. */
export function noteTornTails(source: Source, report: Reporter): void {
  for (const log of logsOf(source)) {
    const facts = log.knownFacts
    if (facts && isTorn(facts))
      report.notes.push(
        `Session ${log.header.id}: ${logName(log)} had a torn tail from byte ${facts.wholeBytes} at its source. That is legal, and it is carried as it was.`,
      )
  }
}

/** Everything that was already wrong at the source when an archive or a snapshot was made. */
export function reportStored(source: Source, report: Reporter): void {
  reportLogs(source, report)
  noteTornTails(source, report)
  for (const stray of source.strays) report.problems.push(strayProblem(stray, 'It is kept as bytes.'))
  for (const { session, ref } of attachmentUses(source))
    if (!source.hasAttachment(ref)) report.problems.push(attachmentProblem(session, ref, 'missing'))
}
