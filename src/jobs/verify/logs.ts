import { basename } from 'node:path'
import { parseLogName } from '../../dsh/layout.js'
import { readFileHeader } from '../../dsh/log-file.js'
import { isTorn, type LogFacts } from '../../dsh/log/facts.js'
import { readFacts } from '../../dsh/log/read-facts.js'
import { FrameScanner } from '../../frames/scanner.js'
import { msg, type Text } from '../../messages/message.js'
import type { Chunks } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import { mapConcurrently } from '../../system/concurrency.js'
import { reasonOf } from '../../system/errors.js'
import type { Job, Problem } from '../../system/job.js'
import { readAt, readFile, sizeOfFile, statOf, withFile } from '../../system/read.js'
import { isSystemError } from '../../system/system-errors.js'
import type { Checked } from './checked.js'

async function scan(chunks: Chunks): Promise<Pick<LogFacts, 'size' | 'wholeBytes' | 'fault'>> {
  const scanner = new FrameScanner()
  for await (const chunk of chunks) scanner.push(chunk)
  const { size, wholeBytes, fault } = scanner.result
  return { size, wholeBytes, fault: fault && { offset: fault.offset, cause: fault.reason } }
}

async function problemIn(path: string, deep: boolean, job: Job): Promise<Problem | undefined> {
  const size = withFile(path, sizeOfFile)
  const compressed =
    parseLogName(basename(path))?.compressed ?? withFile(path, (fd) => readAt(fd, 0, 1).toString() !== '{')
  const problem = (code: string, offset: number, message: Text): Problem => ({
    code,
    path,
    offset,
    message,
  })
  const { header, fault } = await readFileHeader(path, compressed)
  if (!header) return problem(fault.code, 0, msg('verify.not-a-log', { path, reason: fault.cause }))

  const chunks = job.track(readFile(path, 0, size))
  const format = { version: header.version, compressed }
  const facts = await (deep || !compressed ? readFacts(chunks, format, { thorough: true }) : scan(chunks))
  if (facts.fault)
    return problem(
      'damaged-log',
      facts.fault.offset,
      msg('verify.damaged', { path, offset: facts.fault.offset, reason: facts.fault.cause }),
    )
  if (!isTorn(facts)) return undefined
  return problem('torn-log', facts.wholeBytes, msg('verify.torn', { path, offset: facts.wholeBytes, size: facts.size }))
}

function unreadable(path: string, error: unknown): Problem {
  if (!isSystemError(error)) throw error
  return { code: 'unreadable-log', path, message: msg('verify.unreadable', { path, reason: reasonOf(error) }) }
}

export async function verifyLogs(path: string, logs: string[], deep: boolean, job: Job): Promise<Checked> {
  const size = sum(logs, (log) => statOf(log)?.size ?? 0)
  job.begin('Verifying', size)
  for (const problem of await mapConcurrently(logs, 4, (log) =>
    problemIn(log, deep, job).catch((error: unknown) => unreadable(log, error)),
  ))
    if (problem) job.problems.push(problem)
  return { path, kind: 'logs', files: logs.length, size }
}
