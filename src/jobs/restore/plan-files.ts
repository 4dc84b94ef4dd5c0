// The files that a restore writes beside logs and storages.
import { posix } from 'node:path'
import { type Group, stampAt } from '../../changes/plan.js'
import { quarantineStep } from '../../changes/quarantine.js'
import { ATTACHMENT_MODE, attachmentPaths, attachmentState } from '../../dsh/attachments.js'
import { inRoot } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import { attachmentUses } from '../../sources/describe.js'
import { attachmentProblem, strayProblem } from '../../sources/problems.js'
import type { Source } from '../../sources/source.js'
import { checksumOf } from '../../system/checksum.js'
import type { Chunks } from '../../system/chunks.js'
import type { Job } from '../../system/job.js'
import { Spellings } from '../../system/letter-case.js'

export async function attachmentGroups(
  source: Source,
  root: string,
  sessions: Set<string>,
  job: Job,
): Promise<Group[]> {
  const groups = new Map<string, Group | undefined>()
  const spellings = new Spellings()
  for (const { session, ref } of attachmentUses(source)) {
    if (!sessions.has(session)) continue
    const file = await source.attachment(ref)
    for (const [index, wanted] of attachmentPaths(ref).entries()) {
      // One file may have been attached as both README.md and Readme.md.
      const { dir, base } = posix.parse(wanted)
      const path = `${dir}/${spellings.nameIn(inRoot(root, dir), base)}`
      if (groups.has(path)) continue
      const state = await attachmentState(root, path, ref.sha256)
      if (state === 'whole') groups.set(path, undefined)
      else if (typeof file !== 'string') {
        const { size } = file
        const content = (): Chunks => file.read()
        groups.set(path, { steps: [{ path, before: stampAt(root, path), content, size, mode: ATTACHMENT_MODE }] })
      } else if (index === 0) job.problems.push(attachmentProblem(session, ref, state))
      await job.advance()
    }
  }
  return [...groups.values()].filter((group) => group !== undefined)
}

/** Files that would stop DSH, or that it could not read, go to the quarantine. */
export async function strayGroups(source: Source, root: string, job: Job): Promise<Group[]> {
  const groups = new Map<string, Group>()
  for (const stray of source.strays) {
    const content = (): Chunks => stray.file.read()
    const step = quarantineStep(stray.path, await checksumOf(content()), stray.file.size, content)
    job.problems.push(strayProblem(stray, msg('restore.set-aside', { path: inRoot(root, step.path) })))
    if (!stampAt(root, step.path)) groups.set(step.path, { steps: [step] })
  }
  return [...groups.values()]
}
