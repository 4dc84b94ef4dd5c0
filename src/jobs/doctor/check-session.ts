// One session, out of all the files that claim to be it.
import type { LogFile } from '../../dsh/log-file.js'
import { isSeqBreak } from '../../dsh/log/facts.js'
import { trimPadding } from '../../dsh/log/padding.js'
import { generationReadBy } from '../../dsh/verdicts.js'
import { msg, type Text } from '../../messages/message.js'
import { unique } from '../../system/collections.js'
import { dropOverlap } from '../../session/mend/overlap.js'
import { checkEvents, checkSubagentRows, mendInPlace } from './check-events.js'
import { checkHeader } from './check-header.js'
import { checkSpares } from './check-spares.js'
import type { Examination } from './examination.js'
import type { Symptom } from './finding.js'
import { repairSession } from './repair-session.js'
import type { CheckedSession } from './session.js'
import { type Generation, healHeaderless, settleCopies, settleGenerations } from './settle.js'

const MOVED_HOME = msg('doctor.fix-move')
const MENDED_FROM_COPY = msg('doctor.fix-from-copy')
const FIXES: Record<string, Text> = {
  'header-not-alone': msg('doctor.fix-split-header'),
  'version-mismatch': msg('doctor.fix-rename'),
  'mixed-encoding': msg('doctor.fix-convert'),
  'bad-first-frame': msg('doctor.fix-encoding'),
  'duplicate-session': msg('doctor.fix-duplicate'),
}

export interface Claims {
  files: Generation[]
  /** Files in a folder of its name that hold no header. */
  headerless: LogFile[]
  symptoms: Symptom[]
}

/** Undefined if the user has to choose between copies. */
export async function checkSession(
  exam: Examination,
  { files, headerless, symptoms }: Claims,
): Promise<CheckedSession | undefined> {
  const { id } = files[0]!.log.header
  const settled = await settleCopies(exam, files)
  if ('reason' in settled) {
    for (const symptom of symptoms) exam.offer(symptom, settled)
    return undefined
  }
  for (const symptom of symptoms) {
    const isHeaderless = headerless.some(({ path }) => path === symptom.path)
    exam.repairable({ ...symptom, fix: isHeaderless ? MENDED_FROM_COPY : (FIXES[symptom.code] ?? MOVED_HOME) })
  }

  let generations: Generation[] = await healHeaderless(settled.winners, headerless)
  generations = await checkSpares(exam, generations, unique(files.map(({ file }) => file.folder)))
  const visible = await settleGenerations(exam, generations)
  if (visible) {
    const { path } = generations.at(-1)!.file
    const symptom: Symptom = {
      code: 'hidden-generation',
      severity: exam.dsh === '0.2' ? 'loses-session' : 'cosmetic',
      session: id,
      path,
      message: msg('doctor.hidden-turns', { path }),
    }
    if ('reason' in visible) exam.offer(symptom, visible)
    else {
      exam.repairable({
        ...symptom,
        fix: msg('doctor.fix-hidden-turns'),
      })
      generations = visible
    }
  }
  const read = readGenerationOf(exam, generations)
  await checkHeader(exam, read)
  if (exam.options.deep) for (const generation of generations) await checkBody(exam, generation, generation === read)
  const isDropping = generations.length < files.length
  // A copy that was mended ahead of time is kept up to date.
  const mendsAhead = exam.options.upgrade === true || files.some(({ log }) => log.version === 1)
  const mended = await checkEvents(exam, { generations, read, mendsAhead })
  if (mended) generations = [...generations, mended]
  if (exam.dsh === '0.2') await checkSubagentRows(exam, read)

  if (symptoms.length > 0 || isDropping || generations.some(({ isMended }) => isMended)) {
    const all = [...files.filter(({ isSpare }) => !isSpare).map(({ file }) => file), ...headerless]
    await repairSession(exam, {
      files: all,
      winners: generations,
      cwd: settled.cwd,
      faulty: new Set(symptoms.map(({ path }) => path)),
    })
  }
  const top = generations.at(-1)!
  return {
    header: top.log.header,
    generations,
    read,
    outdatesCache: isDropping || generations.some(({ isSpare, isRewritten }) => isSpare || isRewritten),
  }
}

/** A session that 0.1 cannot see is judged by the generation that a later DSH would read. */
function readGenerationOf({ dsh }: Examination, generations: Generation[]): Generation {
  const logs = generations.map(({ log }) => log)
  const read = generationReadBy(dsh, logs)
  return generations.find(({ log }) => log === read) ?? generations.at(-1)!
}

async function checkBody(exam: Examination, generation: Generation, isRead: boolean): Promise<void> {
  const { file, log } = generation
  const session = log.header.id
  await (isRead ? exam.events.refusalsIn(log) : log.scan({ thorough: true, job: exam.job }))
  const facts = await log.facts()
  const { fault } = facts
  if (!fault) return
  const symptom = {
    severity: isRead ? 'loses-session' : 'cosmetic',
    session,
    path: file.path,
    message: msg('verify.damaged', { path: file.path, offset: fault.offset, reason: fault.cause }),
  } as const
  const unlapped = isSeqBreak(fault) ? await dropOverlap(log) : undefined
  if (unlapped) {
    const message = msg('events.overlap', { path: file.path })
    exam.repairable({ ...symptom, code: 'seq-overlap', message, fix: msg('events.fix-overlap') })
    return mendInPlace(exam, generation, unlapped)
  }
  const trimmed = await trimPadding(log, facts)
  if (!trimmed)
    return exam.unrepairable({
      code: isSeqBreak(fault) ? 'seq-break' : 'damaged-log',
      ...symptom,
      fix: exam.restoreAdvice(session),
    })
  exam.repairable({ code: 'zero-padding', ...symptom, fix: msg('doctor.fix-zeros', { size: trimmed.size }) })
  Object.assign(generation, { log: trimmed, isMended: true })
}
