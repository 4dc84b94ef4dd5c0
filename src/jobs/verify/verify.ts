import { msg } from '../../messages/message.js'
import type { DecryptionOptions } from '../../sources/archive/age.js'
import { hasArchiveName, isContainer } from '../../sources/file-kind.js'
import { resolveExisting } from '../../sources/open-source.js'
import { isRemoteLocation } from '../../sources/repository/stores/open-store.js'
import { PackError } from '../../system/errors.js'
import { type Job, type JobOptions, type Report, runJob } from '../../system/job.js'
import { statOf } from '../../system/read.js'
import { verifyArchive } from './archive.js'
import type { Checked } from './checked.js'
import { findIn, type Found } from './find.js'
import { verifyLogs } from './logs.js'
import { verifyRepository } from './repository.js'

export interface VerifyOptions extends JobOptions, DecryptionOptions {
  /** Archives, ZIPs or tars (by path or as bytes), repositories, logs, or folders of logs. */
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
    for (const input of inputs) checked.push(...(await verifyOne(input, options, job)))
    return { deep: options.deep ?? false, checked }
  })
}

function identify(path: string): Found[] {
  if (isRemoteLocation(path)) return [{ kind: 'repository', path }]
  const stats = statOf(path)!
  if (stats.isDirectory()) return findIn(path)
  return [{ kind: !stats.isFile() || hasArchiveName(path) || isContainer(path) ? 'archive' : 'logs', path }]
}

async function verifyOne(input: string | AsyncIterable<Buffer>, options: VerifyOptions, job: Job): Promise<Checked[]> {
  if (typeof input !== 'string') return [await verifyArchive(input, options, job)]
  const found = identify(input)
  if (found.length === 0) throw new PackError('not-a-source', msg('verify.nothing', { path: input }))
  const logs = found.filter(({ kind }) => kind === 'logs').map(({ path }) => path)
  const checked = logs.length > 0 ? [await verifyLogs(input, logs, options.deep ?? false, job)] : []
  for (const { kind, path } of found)
    if (kind !== 'logs') checked.push(await (kind === 'archive' ? verifyArchive : verifyRepository)(path, options, job))
  return checked
}
