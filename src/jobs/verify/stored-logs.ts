import { hasSoundNumbers } from '../../dsh/log/facts.js'
import { readFacts } from '../../dsh/log/read-facts.js'
import { msg } from '../../messages/message.js'
import type { LogEntry } from '../../sources/catalog.js'
import { damagedLog } from '../../sources/problems.js'
import type { StoredSource } from '../../sources/source.js'
import { copyOfEntry } from '../../sources/stored-log.js'
import { TRANSIENT } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import { filesAtOnce, mapConcurrently } from '../../system/concurrency.js'
import { hasCode, messageOf } from '../../system/errors.js'
import type { Job } from '../../system/job.js'

/** Runs a check, and turns damage that it finds in an archive or a repository into a problem. */
export async function asProblem(
  job: Job,
  about: { session?: string; path?: string },
  check: () => Promise<unknown>,
): Promise<void> {
  try {
    await check()
  } catch (error) {
    if (!hasCode(error, 'bad-archive', 'bad-repository')) throw error
    const message = about.session
      ? msg('common.about-session', { session: about.session, text: messageOf(error) })
      : messageOf(error)
    job.problems.push({ code: (error as { code: string }).code, message, ...about })
  }
}

/** Reads stored logs, checking their checksums and headers and, if `deep`, that they decode as was recorded, to lines of JSON. */
export async function checkStoredLogs(source: StoredSource, logs: LogEntry[], deep: boolean, job: Job): Promise<void> {
  const bytes = sum(logs, ({ size }) => size)
  job.begin(deep ? 'Decoding' : 'Verifying', bytes)
  await mapConcurrently(logs, deep ? 4 : filesAtOnce(bytes, logs.length), (log) =>
    asProblem(job, { session: log.header.id, path: log.file }, async () => {
      const copy = copyOfEntry(source, log)
      if (!deep) return job.drain(copy.read(TRANSIENT))
      const found = await readFacts(job.track(copy.read()), copy, { thorough: true })
      const recorded = source.factsOf(log.file)!
      const hasOtherSeq = !found.fault && hasSoundNumbers(recorded) && found.lastSeq !== recorded.lastSeq
      if (found.fault && !recorded.fault) job.problems.push(damagedLog(log.header.id, log.file, found.fault))
      else if (found.wholeBytes !== recorded.wholeBytes || hasOtherSeq)
        throw source.damaged(msg('verify.ends-otherwise', { file: log.file }))
    }),
  )
}
