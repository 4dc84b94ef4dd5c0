// Every file of a root that holds a log, including those that DSH does not look at and that a repair may bring back.
import { posix } from 'node:path'
import type { Inventory } from '../dsh/inventory.js'
import { inRoot, SESSIONS } from '../dsh/layout.js'
import { type AnyLog, Log } from '../dsh/log/log.js'
import { filesAt } from '../dsh/side-files.js'
import { logByContent } from '../session/spare-copies.js'
import { flatten, keyBy } from '../system/collections.js'
import type { Job } from '../system/job.js'
import { listIfReadable } from '../system/read.js'
import type { SourceFile } from '../system/source-file.js'
import { QUARANTINE } from './quarantine.js'

/** As sync tools and people rename a log: `session.v4 (conflicted copy).jsonl.zstd`, `session.jsonl.bak`. */
const LIKE_A_LOG = /^session.*\.jsonl/i

export async function everyLog(root: string, { logs, others }: Inventory, job: Job): Promise<AnyLog[]> {
  const projects = listIfReadable(inRoot(root, SESSIONS)).map(({ name }) => `${SESSIONS}/${name}`)
  // Only `others` has the files behind a linked folder.
  const files = flatten([...projects, ...others, QUARANTINE], (path) => filesAt(root, path))
  const unknown = keyBy(files, ({ path }) => path)
  for (const { path } of logs) unknown.delete(path)

  const found: AnyLog[] = [...logs]
  for (const file of unknown.values()) {
    const log = (await logByContent(file)) ?? logByName(file)
    if (log) found.push(log)
    if (job.isBreathDue) await job.advance()
  }
  return found
}

/** A copy whose header is damaged, or cannot be read. */
function logByName(file: SourceFile): AnyLog | undefined {
  const { path, size } = file
  if (size === 0 || !LIKE_A_LOG.test(posix.basename(path))) return undefined
  const read: AnyLog['read'] = (reading) => file.read(reading)
  return new Log({ path, size, read, header: undefined, headerBytes: 0, version: 0, compressed: true })
}
