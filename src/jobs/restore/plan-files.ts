// The files that a restore writes beside logs and storages.
import { posix } from 'node:path'
import { type Group, stampAt } from '../../changes/plan.js'
import { quarantineStep } from '../../changes/quarantine.js'
import { ATTACHMENT_MODE, attachmentPaths, attachmentState, sha256Of } from '../../dsh/attachments.js'
import { inRoot } from '../../dsh/layout.js'
import { attachmentUses } from '../../sources/describe.js'
import { attachmentProblem, strayProblem } from '../../sources/problems.js'
import { attachmentFile, type StoredSource } from '../../sources/source.js'
import { checksumOf } from '../../system/checksum.js'
import type { Chunks } from '../../system/chunks.js'
import type { Job } from '../../system/job.js'
import { Spellings } from '../../system/letter-case.js'

export async function attachmentGroups(
  source: StoredSource,
  root: string,
  sessions: Set<string>,
  job: Job,
): Promise<Group[]> {
  const groups = new Map<string, Group | undefined>()
  const spellings = new Spellings()
  for (const { session, ref } of attachmentUses(source)) {
    if (!sessions.has(session)) continue
    const file = attachmentFile(ref.sha256)
    const size = source.open(file)?.size
    for (const [index, wanted] of attachmentPaths(ref).entries()) {
      // One file may have been attached as both README.md and Readme.md.
      const { dir, base } = posix.parse(wanted)
      const path = `${dir}/${spellings.nameIn(inRoot(root, dir), base)}`
      if (groups.has(path)) continue
      const state = await attachmentState(root, path, ref.sha256)
      if (state === 'whole') groups.set(path, undefined)
      else if (size !== undefined) {
        const content = (): Chunks => attachmentContent(source, ref.sha256)
        groups.set(path, { steps: [{ path, before: stampAt(root, path), content, size, mode: ATTACHMENT_MODE }] })
      } else if (index === 0) job.problems.push(attachmentProblem(session, ref, state))
      await job.advance()
    }
  }
  return [...groups.values()].filter((group) => group !== undefined)
}

/** Other sessions may come to share the file, so its bytes must be the ones that its name promises. */
async function* attachmentContent(source: StoredSource, sha256: string): AsyncGenerator<Buffer> {
  const file = attachmentFile(sha256)
  if ((await sha256Of(source.open(file)!.chunks)) !== sha256) throw source.damaged(`${file} does not match its name`)
  yield* source.open(file)!.chunks
}

/** Files that would stop DSH, or that it could not read, go to the quarantine. */
export async function strayGroups(source: StoredSource, root: string, job: Job): Promise<Group[]> {
  const groups = new Map<string, Group>()
  for (const stray of source.catalog.strays) {
    const content = (): Chunks => source.open(stray.file)!.chunks
    const step = quarantineStep(stray.path, await checksumOf(content()), stray.size, content)
    job.problems.push(strayProblem(stray, `It is set aside as ${inRoot(root, step.path)}.`))
    if (!stampAt(root, step.path)) groups.set(step.path, { steps: [step] })
  }
  return [...groups.values()]
}
