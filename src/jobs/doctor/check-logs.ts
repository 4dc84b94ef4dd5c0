// The files under sessions/.
import { logSteps } from '../../changes/log-steps.js'
import { NEWEST_KNOWN_VERSION } from '../../dsh/layout.js'
import type { LogFile } from '../../dsh/log-file.js'
import { hasHeader } from '../../dsh/log/log.js'
import { type LogFault, logFaults } from '../../dsh/rules.js'
import { type Effect, effectOf } from '../../dsh/verdicts.js'
import { msg } from '../../messages/message.js'
import { idOfFile } from '../../session/group.js'
import { sum } from '../../system/collections.js'
import { mapConcurrently } from '../../system/concurrency.js'
import { findBuriedLogs } from './buried-logs.js'
import { checkSession } from './check-session.js'
import type { Examination } from './examination.js'
import { type Severity, type Symptom, UNREADABLE_FIX } from './finding.js'
import { salvageLog } from './salvage-log.js'
import type { CheckedSession } from './session.js'
import type { Generation } from './settle.js'
import { spareCopyOf } from './spare-copies.js'

const SEVERITIES: Record<Effect, Severity> = {
  'stops-dsh': 'stops-dsh',
  'hides-session': 'loses-session',
  none: 'cosmetic',
}

export interface CheckedLogs {
  sessions: Map<string, CheckedSession>
  /** Ids that have files which the repair leaves as they are, or sets aside. */
  unsettled: Set<string>
  setAside: Set<string>
}

export async function checkLogs(exam: Examination): Promise<CheckedLogs> {
  const { path: root, logs } = exam.state
  const checked: CheckedLogs = { sessions: new Map(), unsettled: new Set(), setAside: new Set() }
  const byFolder = Map.groupBy(logs, ({ folder }) => folder)
  const symptoms = new Map<LogFile, Symptom>()
  for (const fault of logFaults(root, logs))
    symptoms.set(fault.log, symptomOf(fault, effectOf(fault, byFolder.get(fault.log.folder) ?? [], exam.dsh)))
  const present = new Set(logs.map(idOfFile))
  const buried = (await findBuriedLogs(exam.state)).filter((log) => !present.has(idOfFile(log)))
  for (const log of buried)
    symptoms.set(log, {
      code: 'buried-log',
      severity: 'loses-session',
      session: idOfFile(log),
      path: log.path,
      message: msg('doctor.buried', { path: log.path }),
    })

  const generations: Generation[] = []
  const unusable: LogFile[] = []
  for (const file of [...logs, ...buried]) {
    if (isLeftAlone(exam, file, symptoms.get(file))) {
      checked.unsettled.add(idOfFile(file))
      continue
    }
    const log = hasHeader(file) && !symptoms.has(file) ? file : await salvageLog(exam.state, file)
    if (log) generations.push({ file, log })
    else unusable.push(file)
  }
  for (const file of unusable) {
    const spare = await spareCopyOf(root, file)
    if (spare) generations.push(spare)
  }
  const byId = Map.groupBy(generations, ({ log }) => log.header.id)
  const headerless = Map.groupBy(unusable, idOfFile)
  for (const file of unusable) if (!byId.has(idOfFile(file))) await setAside(exam, file, symptoms.get(file)!, checked)

  if (exam.options.deep)
    exam.job.begin(
      'Decoding',
      sum(generations, ({ log }) => log.size),
    )
  const check = async ([id, files]: [string, Generation[]]): Promise<void> => {
    const damaged = headerless.get(id) ?? []
    const found = [...files.map(({ file }) => file), ...damaged].flatMap((file) => symptoms.get(file) ?? [])
    const session = await checkSession(exam, { files, headerless: damaged, symptoms: found })
    if (session) checked.sessions.set(id, session)
    else checked.unsettled.add(id)
  }
  await mapConcurrently([...byId], 4, check)
  return checked
}

function symptomOf({ code, cause, log }: LogFault<LogFile>, effect: Effect): Symptom {
  return {
    code,
    severity: SEVERITIES[effect],
    session: idOfFile(log),
    path: log.path,
    message: msg('common.fault-of', { path: log.path, reason: cause }),
  }
}

/** A file that cannot be read, or whose header is of a format that only a later DSH knows. */
function isLeftAlone(exam: Examination, file: LogFile, symptom: Symptom | undefined): boolean {
  if (!symptom) return false
  const isUnreadable = file.fault?.code === 'unreadable-log'
  if (isUnreadable) exam.unrepairable({ ...symptom, fix: UNREADABLE_FIX })
  return isUnreadable || (symptom.code === 'no-header' && file.version > NEWEST_KNOWN_VERSION)
}

async function setAside(exam: Examination, file: LogFile, symptom: Symptom, checked: CheckedLogs): Promise<void> {
  const id = idOfFile(file)
  checked.setAside.add(id)
  const restore = exam.command('restore', 'SOURCE', id)
  exam.repairable({
    ...symptom,
    fix: msg('doctor.fix-set-aside', { restore }),
    afterFix: msg('doctor.after-set-aside', { restore }),
  })
  exam.groups.push(
    { steps: await exam.quarantine(file.path) },
    { session: id, steps: logSteps(exam.state.path, [file], []) },
  )
}
