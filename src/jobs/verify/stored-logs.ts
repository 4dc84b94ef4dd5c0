import { isCurrent, type LogFacts } from '../../dsh/log/facts.js'
import type { Log } from '../../dsh/log/log.js'
import { msg, type Text } from '../../messages/message.js'
import { damagedLog } from '../../sources/problems.js'
import { TRANSIENT } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import { filesAtOnce, mapConcurrently } from '../../system/concurrency.js'
import { hasCode, messageOf, type PackError } from '../../system/errors.js'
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
export async function checkStoredLogs(
  logs: Log[],
  damaged: (cause: Text) => PackError,
  deep: boolean,
  job: Job,
): Promise<void> {
  const bytes = sum(logs, ({ size }) => size)
  job.begin(deep ? 'Decoding' : 'Verifying', bytes)
  await mapConcurrently(logs, deep ? 4 : filesAtOnce(bytes, logs.length), (log) =>
    asProblem(job, { session: log.header.id, path: log.path }, async () => {
      if (!deep) return job.drain(log.read(TRANSIENT))
      const recorded = log.knownFacts
      const found = await log.scan({ thorough: true, job })
      if (found.fault && !recorded?.fault) job.problems.push(damagedLog(log.header.id, log.path, found.fault))
      else if (recorded && !endsAsRecorded(found, recorded))
        throw damaged(msg('verify.ends-otherwise', { file: log.path }))
    }),
  )
}

function endsAsRecorded(found: LogFacts, recorded: LogFacts): boolean {
  if (found.wholeBytes !== recorded.wholeBytes) return false
  return found.fault !== undefined || !isCurrent(recorded) || found.lastSeq === recorded.lastSeq
}
