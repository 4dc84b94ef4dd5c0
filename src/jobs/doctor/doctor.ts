import type { ChangeOptions, ChangeResult } from '../../changes/change-root.js'
import { noteUnfinishedChange } from '../../changes/history.js'
import type { Plan } from '../../changes/plan.js'
import { inRoot, requireRoot, resolveRoot, SQLITE_MARK } from '../../dsh/layout.js'
import { readRoot } from '../../dsh/root.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { msg } from '../../messages/message.js'
import { filesBesideLogs } from '../../sources/root/plain-files.js'
import { unique } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { statOf } from '../../system/read.js'
import type { ExamineOptions } from './examination.js'
import { type Diagnosis, examine } from './examine.js'
import { asRepaired, type Finding, showFinding, type ShownFinding } from './finding.js'
import { isPathOf } from './settle.js'

export interface DoctorOptions extends ChangeOptions, ExamineOptions {}

/** `findings` is what is wrong now. Those that stop DSH or lose a session are also `problems`. */
export interface DoctorResult extends Diagnosis, ChangeResult, Report {
  findings: ShownFinding[]
  /** What `fix` repaired or, in a dry run, would repair. */
  repaired: ShownFinding[]
}

interface Outcome extends Diagnosis, ChangeResult {
  repaired: Finding[]
}

export function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  return runJob(options, async (job) => {
    const root = resolveRoot(options.root)
    noteOtherHomes(options, job)
    requireRoot(root)
    if (options.keep?.length && !options.fix) throw new PackError('usage', msg('doctor.keep-needs-fix'))
    if (options.ignoreEvent?.length && !options.fix) throw new PackError('usage', msg('events.ignore-needs-fix'))
    const result = await (options.fix ? repair(root, options, job) : diagnose(root, options, job))
    for (const { severity, code, message, session, path } of result.findings)
      if (severity !== 'cosmetic') job.problems.push({ code, message, session, path })
    const show = (finding: Finding): ShownFinding => showFinding(finding, job)
    return { ...result, findings: result.findings.map(show), repaired: result.repaired.map(show) }
  })
}

async function diagnose(root: string, options: DoctorOptions, job: Job): Promise<Outcome> {
  noteUnfinishedChange(root, job)
  if (statOf(inRoot(root, SQLITE_MARK))) job.notes.push(msg('doctor.sqlite'))
  return { root, dryRun: false, change: null, repaired: [], ...(await diagnosisOf(root, options, job)) }
}

async function repair(root: string, options: DoctorOptions, job: Job): Promise<Outcome> {
  const { changeRoot } = await import('../../changes/change-root.js')
  const result = await changeRoot(root, options, job, async (state) => {
    const keepable = options.keep ? [...state.logs, ...filesBesideLogs(state)] : []
    const unknown = options.keep?.find((typed) => !keepable.some((file) => isPathOf(typed, root, file)))
    if (unknown !== undefined) throw new PackError('usage', msg('doctor.keep-unknown', { unknown, root }))
    const { groups, findings, ignoredTypes, ...counts } = await examine(state, options, job)
    for (const type of options.ignoreEvent ?? [])
      if (!ignoredTypes.has(type)) job.notes.push(msg('events.ignore-unused', { type }))
    const repaired = findings.filter(({ repairable }) => repairable)
    const plan: Plan = {
      kind: 'repair',
      summary: unique(repaired.map(({ code }) => code)).join(', '),
      groups: repaired.length > 0 ? groups : [],
    }
    return { plan, outcome: { ...counts, repaired, findings: findings.filter(({ repairable }) => !repairable) } }
  })
  if (result.change === null) return result
  // What is left is found by looking again, not assumed.
  const diagnosis = await diagnosisOf(root, options, job)
  return { ...result, ...diagnosis, repaired: result.repaired.map(asRepaired) }
}

async function diagnosisOf(root: string, options: DoctorOptions, job: Job): Promise<Diagnosis> {
  const { findings, dsh, sessions, archived } = await examine(await readRoot(root, job), options, job)
  return { findings, dsh, sessions, archived }
}
