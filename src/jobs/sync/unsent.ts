// The files of a root that no other machine gets. Another snapshot would not help, so each sync only names them again.
import fs from 'node:fs'
import { attachmentState, sha256In } from '../../dsh/attachments.js'
import { inRoot, logFormatAt } from '../../dsh/layout.js'
import type { Job, Problem } from '../../system/job.js'
import { readFile } from '../../system/read.js'
import { isSystemError } from '../../system/system-errors.js'

const OF_ATTACHMENTS = ['missing-attachment', 'altered-attachment']

/** The codes of the problems that name such a file. */
export const UNSENT = [
  'damaged-log',
  'empty-log',
  'torn-header',
  'no-header',
  'bad-first-frame',
  'header-not-alone',
  'unreadable-log',
  'loose-log',
  'version-mismatch',
  'mixed-encoding',
  'duplicate-session',
  'linked-folder',
  ...OF_ATTACHMENTS,
]

/** A file may become readable, or an attachment come back, with no change to the root's print. So each is tried. */
export async function canSendMore(root: string, unsent: Problem[], job: Job): Promise<boolean> {
  for (const { code, path } of unsent) {
    if (path === undefined) continue
    if (code === 'unreadable-log' && (await isReadable(root, path, job))) return true
    if (OF_ATTACHMENTS.includes(code) && (await isWholeAttachment(root, path))) return true
  }
  return false
}

async function isWholeAttachment(root: string, path: string): Promise<boolean> {
  return (await attachmentState(root, path, sha256In(path) ?? '')) === 'whole'
}

/** To its end, since a bad sector may lie anywhere. A folder in the place of a log is never readable. */
async function isReadable(root: string, path: string, job: Job): Promise<boolean> {
  const file = inRoot(root, path)
  try {
    if (fs.statSync(file).isDirectory() && !logFormatAt(path)) fs.readdirSync(file)
    else await job.drain(readFile(file))
    return true
  } catch (error) {
    if (isSystemError(error)) return false
    throw error
  }
}
