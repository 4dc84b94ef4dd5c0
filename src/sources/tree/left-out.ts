// A bad sector on an old disk, or a bad checksum in a ZIP, costs that file and no other.
import { msg } from '../../messages/message.js'
import { hasCode, reasonOf } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import type { SourceFile } from '../../system/source-file.js'
import { isSystemError } from '../../system/system-errors.js'
import { filesOf, logsOf, type Source, withoutFiles } from '../source.js'
import { sum } from '../../system/collections.js'

export function isFaultOfFile(error: unknown): boolean {
  return isSystemError(error) || hasCode(error, 'bad-archive', 'log-changed')
}

/** Undefined, and a problem, if the file cannot be read. */
export async function orLeftOut<Result>(
  { path }: SourceFile,
  job: Job,
  read: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await read()
  } catch (error) {
    if (!isFaultOfFile(error)) throw error
    job.problems.push({
      code: 'unreadable-log',
      path,
      message: msg('tree.unreadable', { path, reason: reasonOf(error) }),
    })
    return undefined
  }
}

/** Reads every file to its end, and learns the logs' facts on the way. */
export async function withoutUnreadable(chosen: Source, job: Job): Promise<Source> {
  const files = filesOf(chosen)
  const logs = new Map(logsOf(chosen).map((log) => [log as SourceFile, log]))
  const readable = new Set<SourceFile>()
  job.begin(
    'Checking',
    sum(files, ({ size }) => size),
  )
  for (const file of files) {
    await orLeftOut(file, job, async () => {
      await (logs.get(file)?.facts(job) ?? job.drain(file.read()))
      readable.add(file)
    })
  }
  return withoutFiles(chosen, (file) => !readable.has(file))
}
