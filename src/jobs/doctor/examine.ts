import type { Group } from '../../changes/plan.js'
import type { DshVersion } from '../../dsh/dsh-version.js'
import type { Root } from '../../dsh/root.js'
import { marksOf } from '../../dsh/storage/registry.js'
import { withSubagents } from '../../session/group.js'
import { sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { checkAttachments } from './check-attachments.js'
import { checkCache } from './check-cache.js'
import { noteUpgrade } from './check-events.js'
import { checkLinks } from './check-links.js'
import { checkLogs } from './check-logs.js'
import { checkPresets } from './check-presets.js'
import { checkRegistry, readableRegistry } from './check-registry.js'
import { checkOtherStorages } from './check-storage-file.js'
import { Examination, type ExamineOptions } from './examination.js'
import type { Finding, Severity } from './finding.js'
import { noteFolderless, noteLaterFormats } from './note-hidden.js'

export interface Diagnosis {
  /** Worst first. */
  findings: Finding[]
  /** The DSH that uses this home. The findings say what it would do. */
  dsh: DshVersion
  sessions: number
  /** Archived sessions are hidden, not deleted; their subagents count towards the size. */
  archived: { sessions: number; size: number }
}

const SEVERITIES: Severity[] = ['stops-dsh', 'loses-session', 'cosmetic']

/** Runs every check, each on the root as the checks before it would leave it, so that one repair settles all. */
export async function examine(
  state: Root,
  options: ExamineOptions,
  job: Job,
): Promise<Diagnosis & { groups: Group[]; ignoredTypes: Set<string> }> {
  const exam = new Examination(state, options, job)
  const registry = await readableRegistry(exam)
  const logs = await checkLogs(exam)
  if (options.deep) await checkAttachments(exam, logs.sessions)
  checkRegistry(exam, registry, logs)
  await checkCache(exam, logs.sessions)
  await checkOtherStorages(exam)
  await checkPresets(exam, [...logs.sessions.values()], registry)
  checkLinks(exam)
  noteLaterFormats(exam)
  noteUpgrade(exam)
  noteFolderless(exam, [...logs.sessions.values()])

  const archived = [...(registry ? marksOf(registry) : [])].flatMap(
    ([id, mark]) => (mark === 'archived' && logs.sessions.get(id)) || [],
  )
  const family = withSubagents(archived, [...logs.sessions.values()])
  return {
    findings: exam.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    dsh: exam.dsh,
    sessions: logs.sessions.size + logs.unsettled.size,
    archived: {
      sessions: archived.length,
      size: sum(family, ({ generations }) => sum(generations, ({ log }) => log.size)),
    },
    groups: exam.groups,
    ignoredTypes: exam.events.ignored,
  }
}
