// A session of its own, for someone else to go on with.
import { randomUUID } from 'node:crypto'
import { isImage, sha256Of } from '../../dsh/attachments.js'
import { NEWEST_KNOWN_VERSION } from '../../dsh/layout.js'
import { parentOf } from '../../dsh/log/header.js'
import { type Log, makeLog } from '../../dsh/log/log.js'
import { msg, type Text } from '../../messages/message.js'
import type { Masker } from '../../secrets/masker.js'
import { forkLog } from '../../session/fork.js'
import { encodeLines } from '../../session/patch.js'
import { Session } from '../../session/session.js'
import { type Source, workspacesBySession } from '../../sources/source.js'
import type { Chunks } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { jsonBytes } from '../../system/json.js'
import { readRange } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'
import type { Spool } from '../../system/spool.js'
import type { Conversation } from '../show/conversation.js'
import { attachedText } from './attached-text.js'
import { eventGroups } from './event-groups.js'
import { type ReplacedFiles, sharedEvents } from './shared-events.js'

export interface Masking {
  masker: Masker
  /** Whether a file that cannot be searched is left out. */
  isStrict: boolean
}

/** It holds the masked bytes, which are read several times. They never lie on disk unmasked. */
async function spooled(chunks: Chunks, spool: Spool): Promise<Pick<SourceFile, 'size' | 'read'>> {
  const start = spool.size
  for await (const chunk of chunks) spool.write(chunk)
  const end = spool.size
  return { size: end - start, read: (reading) => readRange(spool.fd, start, end, reading) }
}

/** A file's name is the digest of its bytes, so a masked one is another attachment. */
async function maskFiles(
  { source, head }: Conversation,
  { masker, isStrict }: Masking,
  spool: Spool,
  job: Job,
): Promise<{ replaced: ReplacedFiles; files: Map<string, SourceFile> }> {
  const replaced = new Map<string, { attachmentId: string; bytes: number }>()
  const files = new Map<string, SourceFile>()
  for (const ref of (await head.log.facts()).attachments) {
    const file = await source.attachment(ref)
    if (typeof file === 'string') continue
    const attached = isImage(ref) ? undefined : await attachedText(file)
    if (isImage(ref) || (!attached && !isStrict)) {
      files.set(ref.sha256, file)
      continue
    }
    if (!attached) job.notes.push(msg('share.file-left-out', { name: ref.name ?? '' }))
    const bytes = attached ? attached.encode(masker.mask(attached.text)) : Buffer.from(job.say(msg('share.no-file')))
    const sha256 = await sha256Of([bytes])
    files.set(sha256, { path: file.path, ...(await spooled([bytes], spool)) })
    replaced.set(`sha256:${ref.sha256}`, { attachmentId: `sha256:${sha256}`, bytes: bytes.length })
  }
  return { replaced, files }
}

function unreadable({ header }: Log, reason: Text): PackError {
  return new PackError('bad-copy', msg('share.damaged', { id: header.id, reason }))
}

async function* sharedLines(log: Log, masker: Masker, files: ReplacedFiles, job: Job): AsyncGenerator<Buffer> {
  const groups = eventGroups(
    log,
    ({ cause }) => {
      throw unreadable(log, cause)
    },
    job,
  )
  for await (const events of groups)
    yield Buffer.concat(sharedEvents(events, masker, files).map((event) => jsonBytes(event)))
}

async function requireForkable(log: Log): Promise<void> {
  const { header, version } = log
  const parent = parentOf(header)
  if (parent !== undefined) throw new PackError('usage', msg('share.is-subagent', { id: header.id, parent }))
  if (version > NEWEST_KNOWN_VERSION)
    throw new PackError('unknown-format', msg('share.later-format', { id: header.id, version }))
  const { fault } = await log.facts()
  if (fault) throw unreadable(log, fault.cause)
}

/** It holds one log and its attachments, and nothing else of the source: no cache rows, marks or other files. */
export async function sharedFork(
  conversation: Conversation,
  masking: Masking,
  spool: Spool,
  job: Job,
): Promise<Source> {
  const { source, head, members } = conversation
  const { masker } = masking
  const { header, path, compressed } = head.log
  await requireForkable(head.log)
  if (members.length > 1) job.notes.push(msg('share.subagents-left-out', { count: members.length - 1 }))

  const { replaced, files } = await maskFiles(conversation, masking, spool, job)
  const body = await spooled(encodeLines(sharedLines(head.log, masker, replaced, job), compressed), spool)
  const cwd = header.cwd === undefined ? undefined : masker.mask(header.cwd)
  const id = `session-${randomUUID()}`
  const createdAt = Date.now()
  const log = await forkLog(await makeLog(path, { ...header, cwd }, compressed, body.read), { id, createdAt })

  const workspace = workspacesBySession(source).get(header.id)
  const workspaces = (workspace ? [workspace] : []).map(({ path, title, createdAt, updatedAt }) => ({
    id: randomUUID(),
    path: masker.mask(path),
    title: masker.mask(title),
    sessionIds: [id],
    createdAt,
    updatedAt,
  }))
  return {
    location: source.location,
    createdAt,
    machine: { ...source.machine, host: '', home: masker.mask(source.machine.home) },
    compressed,
    workspaces,
    sessions: [new Session({ logs: [log], modifiedAt: createdAt, readCache: () => [] })],
    strays: [],
    files: [],
    isFolderGone: () => false,
    hasAttachment: ({ sha256 }) => files.has(sha256),
    attachment: ({ sha256 }) => Promise.resolve(files.get(sha256) ?? 'missing'),
  }
}
