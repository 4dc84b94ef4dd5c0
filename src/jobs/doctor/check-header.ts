// A header that we can read and DSH will not.
import { mendedHeader } from '../../dsh/log/header-rules.js'
import { msg } from '../../messages/message.js'
import { headerRefusalIn } from '../../session/mend/refused-header.js'
import type { Examination } from './examination.js'
import type { Symptom } from './finding.js'
import type { Generation } from './settle.js'

/** `generation` is the one that DSH reads. It is given the mended header, if there is one. */
export async function checkHeader(exam: Examination, generation: Generation): Promise<void> {
  const { file, log } = generation
  const refusal = await headerRefusalIn(log, exam.dsh)
  if (!refusal) return
  const symptom: Symptom = {
    code: 'bad-header',
    severity: refusal.stopsDsh ? 'stops-dsh' : 'loses-session',
    session: log.header.id,
    path: file.path,
    message: msg('doctor.bad-header', { path: file.path, reason: refusal.cause, dsh: exam.dsh }),
  }
  const mended = mendedHeader(log.header)
  if (!mended) {
    const restore = exam.command('restore', 'SOURCE', log.header.id)
    exam.unrepairable({ ...symptom, fix: msg('doctor.fix-move-out', { restore }) })
    return
  }
  exam.repairable({ ...symptom, fix: msg('doctor.fix-header') })
  exam.groups.push({ steps: await exam.quarantine(file.path) })
  generation.log = await log.withHeader(mended)
  generation.isMended = true
}
