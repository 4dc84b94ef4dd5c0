import { stampAt } from '../../changes/plan.js'
import {
  ATTACHMENT_MODE,
  attachmentPaths,
  type AttachmentState,
  attachmentState,
  isImage,
} from '../../dsh/attachments.js'
import { inRoot } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import { attachmentProblem } from '../../sources/problems.js'
import { readFile } from '../../system/read.js'
import type { Examination } from './examination.js'
import type { CheckedSession } from './session.js'

export async function checkAttachments(exam: Examination, sessions: Map<string, CheckedSession>): Promise<void> {
  const { path: root } = exam.state
  const seen = new Map<string, { state: AttachmentState; isMended: boolean }>()
  for (const [session, { read }] of sessions) {
    for (const ref of (await read.log.facts()).attachments) {
      const [path, twin] = attachmentPaths(ref) as [string, string?]
      if (!seen.has(path)) {
        const state = await attachmentState(root, path, ref.sha256)
        const isMended = state !== 'whole' && !!twin && (await attachmentState(root, twin, ref.sha256)) === 'whole'
        if (isMended)
          exam.groups.push({
            steps: [
              { path, before: stampAt(root, path), content: () => readFile(inRoot(root, twin)), mode: ATTACHMENT_MODE },
            ],
          })
        seen.set(path, { state, isMended })
        await exam.job.advance()
      }
      const { state, isMended } = seen.get(path)!
      if (state === 'whole') continue
      const severity = isImage(ref) ? 'loses-session' : 'cosmetic'
      const symptom = { ...attachmentProblem(session, ref, state), severity, path } as const
      if (isMended) exam.repairable({ ...symptom, fix: msg('doctor.fix-copy', { twin: twin ?? '' }) })
      else exam.unrepairable({ ...symptom, fix: exam.restoreAdvice(session) })
    }
  }
}
