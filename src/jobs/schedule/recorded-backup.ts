import type { Text } from '../../messages/message.js'
import { exitStatusOf } from '../../system/errors.js'
import { runJob } from '../../system/job.js'
import { backUp, type BackupOptions, type BackupResult } from '../backup/backup.js'
import { saveRun } from './records.js'

/** A backup that nobody watches. It writes how it ended to a file, whichever way that is. */
export function recordedBackup(statusFile: string, options: BackupOptions): Promise<BackupResult> {
  const save = (exitStatus: number, messages: Text[]): Promise<void> =>
    saveRun(statusFile, { finishedAt: Date.now(), exitStatus, messages })
  return runJob(options, async (job) => {
    const result = await backUp({ ...options, unattended: true }, job).catch(async (error: unknown) => {
      const failure = job.failureOf(error)
      await save(failure.exitStatus, [failure.text])
      throw failure
    })
    const messages = job.problems.map(({ message }) => message)
    await save(exitStatusOf(job), messages)
    return result
  })
}
