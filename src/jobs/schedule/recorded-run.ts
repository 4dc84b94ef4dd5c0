import type { Text } from '../../messages/message.js'
import { exitStatusOf } from '../../system/errors.js'
import { type Job, type JobOptions, type Report, runJob } from '../../system/job.js'
import { saveRun } from './records.js'

/** A job that nobody watches. It writes how it ended to a file, whichever way that is. */
export function recordedRun<Result extends object>(
  statusFile: string,
  options: JobOptions,
  work: (job: Job) => Promise<Result>,
): Promise<Result & Report> {
  const save = (exitStatus: number, messages: Text[]): Promise<void> =>
    saveRun(statusFile, { finishedAt: Date.now(), exitStatus, messages })
  return runJob(options, async (job) => {
    const result = await work(job).catch(async (error: unknown) => {
      const failure = job.failureOf(error)
      await save(failure.exitStatus, [failure.text])
      throw failure
    })
    const messages = job.problems.map(({ message }) => message)
    await save(exitStatusOf(job), messages)
    return result
  })
}
