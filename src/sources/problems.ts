// What every command says about damage in a source, in the same words.
import { type AttachmentRef, isImage } from '../dsh/attachments.js'
import { isTorn, type LogFacts } from '../dsh/log/facts.js'
import { logName } from '../dsh/layout.js'
import type { Problem, Reporter } from '../system/job.js'
import { formatOf, type StrayEntry } from './catalog.js'
import { attachmentUses, type Described } from './describe.js'
import { attachmentFile, type StoredSource } from './source.js'

export function damagedLog(session: string, path: string, { offset, cause }: NonNullable<LogFacts['fault']>): Problem {
  const message = `Session ${session}: ${path} is damaged at byte ${offset}: ${cause}. DSH cannot open it.`
  return { code: 'damaged-log', message, session, path, offset }
}

export function strayProblem({ path, session, code, cause }: StrayEntry, outcome: string): Problem {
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

/** Damage is a problem. A torn tail, which DSH mends by itself, is a note. */
export function reportLogs(source: Described, report: Reporter): void {
  for (const { id, logs } of source.catalog.sessions) {
    for (const log of logs) {
      const facts = source.factsOf(log.file)
      for (const label of facts?.oddAttachments ?? []) report.problems.push(oddAttachment(id, label))
      if (!facts || (!facts.fault && !isTorn(facts))) continue
      const name = logName(formatOf(source.catalog, log))
      if (facts.fault) report.problems.push(damagedLog(id, name, facts.fault))
      else
        report.notes.push(
          `Session ${id}: ${name} had a torn tail from byte ${facts.wholeBytes} at its source. That is legal, and it is carried as it was.`,
        )
    }
  }
}

/** Everything that was already wrong at the source when an archive or a snapshot was made. */
export function reportStored(source: StoredSource, report: Reporter): void {
  reportLogs(source, report)
  for (const stray of source.catalog.strays) report.problems.push(strayProblem(stray, 'It is kept as bytes.'))
  for (const { session, ref } of attachmentUses(source))
    if (!source.open(attachmentFile(ref.sha256))) report.problems.push(attachmentProblem(session, ref, 'missing'))
}
