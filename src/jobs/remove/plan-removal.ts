// The steps that take sessions out of a root.
import { posix } from 'node:path'
import { everyLog } from '../../changes/every-log.js'
import { type Group, setFile, sizeInStamp, stampOf, type Step } from '../../changes/plan.js'
import { recordRemoval, type Removal, removalOf } from '../../changes/removals.js'
import { irreplaceableLogs, savedFiles } from '../../changes/saved-files.js'
import { filesOfAttachment, findUnused } from '../../changes/unused-attachments.js'
import { type AttachmentRef, attachmentState } from '../../dsh/attachments.js'
import { cacheFileOf, inRoot, SESSION_LOCK } from '../../dsh/layout.js'
import type { Root } from '../../dsh/root.js'
import { msg } from '../../messages/message.js'
import { familiesOf } from '../../session/group.js'
import type { Session } from '../../session/session.js'
import { filesBesideLogs } from '../../sources/root/plain-files.js'
import type { PlainFile } from '../../sources/source.js'
import { flatten, sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import type { SourceFile } from '../../system/source-file.js'

export interface RemovalTerms {
  /** Records to write as they are, such as another machine's. Other sessions get a new one. */
  records?: Map<string, Removal>
  /** The sessions are known to be kept elsewhere, so the history may let go of them. */
  keptElsewhere?: boolean
  /** The archive or the repository that they are being moved into. */
  keptIn?: string
  /** The files beside their logs that go with them. By default, all. */
  besideLogs?: PlainFile[]
  /** Attachments that another part of the plan needs. */
  stillUsed?: AttachmentRef[]
}

export interface PlannedRemoval {
  /** Without the registry and the aggregate cache, which a plan may write only once: see `delist` and `withoutRecords`. */
  groups: Group[]
  ids: Set<string>
  /** The logs and the files beside them. */
  files: SourceFile[]
  /** The attachments that go. */
  attachments: AttachmentRef[]
  /** Bytes of those files and attachments. */
  size: number
}

/** `sessions` are those of `state`, and should include their subagents. */
export async function planRemoval(
  state: Root,
  sessions: Session[],
  terms: RemovalTerms,
  job: Job,
): Promise<PlannedRemoval> {
  const { path: root } = state
  const besideLogs = Map.groupBy(terms.besideLogs ?? filesBesideLogs(state), ({ session }) => session)
  const groups: Group[] = []
  const files: SourceFile[] = []
  job.begin(
    'Reading',
    sum(sessions, ({ size }) => size),
  )
  // A parent goes first, so that a subagent is never missing from a session that shows.
  for (const session of flatten(familiesOf(sessions), ({ members }) => members)) {
    const { id, logs, top } = session
    const own: SourceFile[] = [...logs, ...(besideLogs.get(id) ?? []).map(({ file }) => file)]
    const record = terms.records?.get(id) ?? (await removalOf(session, terms.keptIn))
    const leftovers = [`${posix.dirname(top.path)}/${SESSION_LOCK}`, cacheFileOf(id)]
    const steps = [
      ...own.map(({ path, stats }) => ({ path, before: stats && stampOf(stats) })),
      ...leftovers.flatMap((path) => (path === undefined ? [] : removalSteps(root, [path]))),
      recordRemoval(root, record),
    ]
    // Another machine's copy of the session says nothing of the files beside this one.
    const isReplaceable = terms.keptElsewhere && !besideLogs.has(id)
    groups.push({ session: id, steps, irreplaceable: !isReplaceable || undefined })
    files.push(...own)
    await job.advance(session.size)
  }

  const attachments = await attachmentsToRemove(state, sessions, files, terms, job)
  const attachmentGroups = attachments.map(({ sha256 }) => ({
    steps: removalSteps(root, filesOfAttachment(root, sha256)),
  }))
  // The files of one attachment are hard links.
  const attachmentBytes = sum(attachmentGroups, ({ steps }) => sizeInStamp(steps[0]?.before))
  return {
    groups: [...groups, ...attachmentGroups],
    ids: new Set(sessions.map(({ id }) => id)),
    files,
    attachments,
    size: sum(files, ({ size }) => size) + attachmentBytes,
  }
}

function removalSteps(root: string, paths: string[]): Step[] {
  return paths.map((path) => setFile(root, path, undefined)).filter(({ before }) => before !== undefined)
}

async function attachmentsToRemove(
  state: Root,
  sessions: Session[],
  goingFiles: SourceFile[],
  { stillUsed = [], keptElsewhere, keptIn }: RemovalTerms,
  job: Job,
): Promise<AttachmentRef[]> {
  const candidates = new Map<string, AttachmentRef>()
  for (const log of flatten(sessions, ({ logs }) => logs))
    for (const ref of (await log.facts()).attachments) candidates.set(ref.sha256, ref)
  for (const { sha256 } of stillUsed) candidates.delete(sha256)
  if (candidates.size === 0) return []

  const going = new Set(goingFiles.map(({ path }) => path))
  const users = (await everyLog(state.path, state, job)).filter(({ path }) => !going.has(path))
  // Changes are undone last first, so an attachment comes back before an earlier change needs it, if it is still saved.
  const staysSaved = !keptElsewhere && keptIn === undefined
  const savedUsers = staysSaved ? [] : await irreplaceableLogs(state.path, savedFiles(state.path))
  const { unused, doubt } = await findUnused(candidates.keys(), [...users, ...savedUsers], job)
  if (doubt !== undefined) job.notes.push(msg('remove.attachments-stay', { path: inRoot(state.path, doubt) }))

  const attachments: AttachmentRef[] = []
  for (const ref of candidates.values()) {
    if (unused.has(ref.sha256) && (await isWhatItsNameSays(state.path, ref))) attachments.push(ref)
    await job.advance()
  }
  return attachments
}

/** Other bytes under an attachment's name are not the session's, and no copy of the session holds them. */
async function isWhatItsNameSays(root: string, { sha256 }: AttachmentRef): Promise<boolean> {
  const paths = filesOfAttachment(root, sha256)
  for (const path of paths) if ((await attachmentState(root, path, sha256)) !== 'whole') return false
  return paths.length > 0
}
