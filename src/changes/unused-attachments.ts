// DSH stores an attachment once for all sessions, and keeps no count of its users. Only the logs tell.
import { attachmentPaths, type AttachmentRef } from '../dsh/attachments.js'
import { ATTACHMENTS, inRoot, NEWEST_KNOWN_VERSION } from '../dsh/layout.js'
import { isTorn } from '../dsh/log/facts.js'
import type { AnyLog } from '../dsh/log/log.js'
import { sum, unique } from '../system/collections.js'
import { mapConcurrently } from '../system/concurrency.js'
import type { Job } from '../system/job.js'
import { listIfReadable, statOf } from '../system/read.js'
import { isSystemError } from '../system/system-errors.js'
import { QUARANTINE } from './quarantine.js'

const LOGS_AT_ONCE = 8

export interface Unused {
  /** The digests that no log refers to. Empty if there is a doubt. */
  unused: Set<string>
  /** A log that cannot be read in full, and so may refer to any of them. */
  doubt?: string
}

/** `isWhole` is false if the log may refer to more than can be seen. A damaged length can pass for a torn tail. */
async function referencesOf(log: AnyLog, job: Job): Promise<{ references: AttachmentRef[]; isWhole: boolean }> {
  const unseen = { references: [], isWhole: false }
  if (!log.header || log.version > NEWEST_KNOWN_VERSION) return unseen
  try {
    const facts = await log.facts(job)
    return { references: facts.attachments, isWhole: !facts.fault && !facts.oddAttachments && !isTorn(facts) }
  } catch (error) {
    if (isSystemError(error)) return unseen
    throw error
  }
}

/** Which of these digests none of the logs refers to. It decodes logs only for as long as the answer is open. */
export async function findUnused(digests: Iterable<string>, logs: AnyLog[], job: Job): Promise<Unused> {
  const unused = new Set(digests)
  let doubt: string | undefined
  if (unused.size === 0) return { unused }
  job.begin(
    'Decoding',
    sum(logs, ({ size }) => size),
  )
  await mapConcurrently(logs, LOGS_AT_ONCE, async (log) => {
    if (unused.size === 0) return
    const { references, isWhole } = await referencesOf(log, job)
    // Damage that has been set aside was dealt with, and would otherwise keep every attachment for ever.
    if (!isWhole && !log.path.startsWith(`${QUARANTINE}/`)) doubt ??= log.path
    for (const { sha256 } of references) unused.delete(sha256)
  })
  return doubt === undefined || unused.size === 0 ? { unused } : { unused: new Set(), doubt }
}

/** The digest that a path under attachments/ is named after. */
export function digestInPath(path: string): string | undefined {
  return path.startsWith(`${ATTACHMENTS}/`) ? /\/([0-9a-f]{64})(?:\/|$)/.exec(path)?.[1] : undefined
}

/** The files that the root has of one attachment, under any name. */
export function filesOfAttachment(root: string, sha256: string): string[] {
  const folder = `${ATTACHMENTS}/files/${sha256.slice(0, 2)}/${sha256}`
  const named = listIfReadable(inRoot(root, folder)).map(({ name }) => ({ sha256, name }))
  const paths = [{ sha256 }, { sha256, name: '' }, ...named].flatMap(attachmentPaths)
  return unique(paths).filter((path) => statOf(inRoot(root, path))?.isFile())
}
