import type { DecryptionOptions } from '../archive/age.js'
import { looksLikeArchive } from '../archive/open.js'
import { isRepositoryMarker } from '../backup/repository.js'
import { isRemoteLocation } from '../backup/stores/open-store.js'
import { type Job, type JobOptions, type Report, runJob } from '../system/job.js'
import { listFolder, statOf } from '../system/read.js'
import { resolveExisting } from '../transfer/stored.js'
import { verifyArchive } from './archive.js'
import type { Checked } from './checked.js'
import { verifyLogs } from './logs.js'
import { verifyRepository } from './repository.js'

export interface VerifyOptions extends JobOptions, DecryptionOptions {
  /** Archives (by path or as bytes), repositories, logs, or folders of logs. */
  paths: (string | AsyncIterable<Buffer>)[]
  /** Also decode every frame. */
  deep?: boolean
  /** Only this origin of a repository. */
  origin?: string
}

export interface VerifyResult extends Report {
  deep: boolean
  checked: Checked[]
}

/** Damage is a problem in the result, not an error. */
export function verify(options: VerifyOptions): Promise<VerifyResult> {
  return runJob(options, async (job) => {
    const inputs = options.paths.map((path) => (typeof path === 'string' ? resolveExisting(path) : path))
    const checked: Checked[] = []
    for (const input of inputs) checked.push(await verifyOne(input, options, job))
    return { deep: options.deep ?? false, checked }
  })
}

function verifyOne(input: string | AsyncIterable<Buffer>, options: VerifyOptions, job: Job): Promise<Checked> {
  if (typeof input !== 'string') return verifyArchive(input, options, job)
  if (isRemoteLocation(input) || listFolder(input).some(({ name }) => isRepositoryMarker(name)))
    return verifyRepository(input, options, job)
  const stats = statOf(input)!
  const isArchive =
    !stats.isDirectory() && (!stats.isFile() || /\.(?:dshpack|age)$/i.test(input) || looksLikeArchive(input))
  return isArchive ? verifyArchive(input, options, job) : verifyLogs(input, options.deep ?? false, job)
}
