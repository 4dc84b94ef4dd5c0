// What the files beside a source's logs are, and which of them must not travel.
import type { Log } from '../dsh/log/log.js'
import { isCredential, nameInSession } from '../dsh/side-files.js'
import { logByContent } from '../session/spare-copies.js'
import type { Job } from '../system/job.js'
import type { SourceFile } from '../system/source-file.js'
import type { PlainFile, Source } from './source.js'

/** Those that hold a log, under whatever name and of whatever session. */
export async function logsBeside(files: PlainFile[], job: Job): Promise<Map<SourceFile, Log>> {
  const logs = new Map<SourceFile, Log>()
  for (const { file, session } of files) {
    const log = session === undefined ? undefined : await logByContent(file)
    if (log) logs.set(file, log)
    if (job.isBreathDue) await job.advance()
  }
  return logs
}

/** Logs of sessions that were not chosen, as when one session's folder was dropped into another's. */
export async function othersLogsIn({ sessions, strays, files }: Source, job: Job): Promise<Set<SourceFile>> {
  const chosen = new Set([...sessions.map(({ id }) => id), ...strays.map(({ session }) => session)])
  const others = [...(await logsBeside(files, job))].filter(([, { header }]) => !chosen.has(header.id))
  return new Set(others.map(([file]) => file))
}

export function isCredentialIn(source: Source, { file, path }: PlainFile): boolean {
  return isCredential(nameInSession(path) ?? '') || (source.isCredentialFile?.(file) ?? false)
}
