// What every command says about damage in a source, in the same words.
import { attachmentPaths, type AttachmentRef, isImage } from '../dsh/attachments.js'
import { logName } from '../dsh/layout.js'
import { isTorn, type LogFacts } from '../dsh/log/facts.js'
import { msg, type Text } from '../messages/message.js'
import type { Problem, Reporter } from '../system/job.js'
import { attachmentUses } from './describe.js'
import { logsOf, type Source, type Stray } from './source.js'

export function damagedLog(session: string, path: string, { offset, cause }: NonNullable<LogFacts['fault']>): Problem {
  const message = msg('sources.damaged-log', { session, path, offset, reason: cause })
  return { code: 'damaged-log', message, session, path, offset }
}

export function strayProblem({ path, session, code, cause }: Stray, outcome: Text): Problem {
  return { code, message: msg('sources.stray', { path, reason: cause, outcome }), session, path }
}

export function attachmentProblem(session: string, ref: AttachmentRef, state: 'missing' | 'altered'): Problem {
  const effect = msg(isImage(ref) ? 'sources.image-needed' : 'sources.file-needed')
  const name = ref.name ?? msg('sources.image')
  const message = msg(`sources.${state}-attachment`, { session, name, sha256: ref.sha256, effect })
  return { code: `${state}-attachment`, message, session, path: attachmentPaths(ref)[0] }
}

function oddAttachment(session: string, label: string): Problem {
  const message = msg('sources.odd-attachment', { session, label })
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
      report.notes.push(msg('sources.torn', { session: log.header.id, name: logName(log), offset: facts.wholeBytes }))
  }
}

/** Everything that was already wrong at the source when an archive or a snapshot was made. */
export function reportStored(source: Source, report: Reporter): void {
  reportLogs(source, report)
  noteTornTails(source, report)
  for (const stray of source.strays) report.problems.push(strayProblem(stray, msg('sources.stray-kept')))
  for (const { session, ref } of attachmentUses(source))
    if (!source.hasAttachment(ref)) report.problems.push(attachmentProblem(session, ref, 'missing'))
}
