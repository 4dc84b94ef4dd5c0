// Copies beside a log that hold turns which DSH does not show.
import { stampOf } from '../../changes/plan.js'
import { LogFile } from '../../dsh/log-file.js'
import { filesAt } from '../../dsh/side-files.js'
import { msg } from '../../messages/message.js'
import { copyWithFurtherTurns } from '../../session/spare-copies.js'
import { flatten } from '../../system/collections.js'
import type { Examination } from './examination.js'
import type { Symptom } from './finding.js'
import { compareCopies, type Generation, isChosen, mergedBy } from './settle.js'

/** The generations with those turns merged in. `folders` are all that hold a log of the session. */
export async function checkSpares(
  exam: Examination,
  generations: Generation[],
  folders: string[],
): Promise<Generation[]> {
  const { path: root } = exam.state
  let merged = generations
  for (const folder of folders) {
    for (const found of flatten(exam.othersIn(folder), (other) => filesAt(root, other))) {
      await exam.job.advance()
      const log = await copyWithFurtherTurns(
        found,
        merged.map((each) => each.log),
      )
      if (!log) continue
      const { path, stats } = found
      const file = new LogFile({ root, folder, path, stats, version: log.version, compressed: log.compressed }, {})
      merged = await settleSpare(exam, merged, { file, log, isSpare: true, isMended: true })
    }
  }
  return merged
}

async function settleSpare(exam: Examination, generations: Generation[], spare: Generation): Promise<Generation[]> {
  const { path, stats } = spare.file
  const session = spare.log.header.id
  const symptom: Symptom = {
    code: 'spare-copy',
    severity: 'loses-session',
    session,
    path,
    message: msg('doctor.spare-copy', { path, session }),
  }
  const verdict = await compareCopies(generations, [spare])
  if (verdict.replacements.length > 0) {
    exam.repairable({ ...symptom, fix: msg('doctor.fix-spare-copy') })
    return mergedBy(verdict, generations, [spare]).map((each) =>
      each.file === spare.file ? { ...spare, ...each, isMended: true } : each,
    )
  }
  if (verdict.outcome !== 'conflict') return generations

  if (generations.some((each) => isChosen(exam, each))) {
    exam.repairable({ ...symptom, fix: msg('doctor.fix-loser') })
    exam.groups.push({ steps: await exam.quarantine(path) }, { session, steps: [{ path, before: stampOf(stats) }] })
    return generations
  }
  if (isChosen(exam, spare)) {
    exam.repairable({ ...symptom, fix: msg('doctor.fix-loser') })
    return [...generations.filter(({ log }) => log.version < spare.log.version), spare]
  }
  const options = [...generations.slice(-1), spare].map(({ file }) => file.path)
  exam.offer(symptom, { reason: verdict.reason, options })
  return generations
}
