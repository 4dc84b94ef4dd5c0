import fs from 'node:fs'
import { msg, type Text } from '../messages/message.js'
import type { Reading } from '../system/chunks.js'
import { mapConcurrently } from '../system/concurrency.js'
import { hasCode, reasonOf } from '../system/errors.js'
import type { Job } from '../system/job.js'
import {
  type FileStats,
  listFolder,
  readAt,
  readFile,
  slimStats,
  statOf,
  unlessMissing,
  whyNoFile,
  withFile,
} from '../system/read.js'
import { type ReadHeader, readHeadersOf } from './log/header-batch.js'
import {
  type Header,
  type HeaderFault,
  headerIn,
  type HeaderResult,
  MAX_HEADER_BYTES,
  readHeader,
  USUAL_HEADER_BYTES,
} from './log/header.js'
import { inRoot, type LogFormat, parseLogName, SESSIONS } from './layout.js'
import type { LogCopy } from './log/log-copy.js'

/** Their headers share calls to the decoder. */
const LOGS_IN_FLIGHT = 64
const NO_STATS: FileStats = { size: 0, mtimeMs: 0, ctimeMs: 0, birthtimeMs: 0, ino: 0 }

/** What DSH's start-up rules look at in a log. */
export interface LogPlace extends LogFormat {
  path: string
  header?: Header
  fault?: HeaderFault | { code: 'loose-log'; cause: Text }
}

export interface LogFile extends LogPlace {
  folder: string
  stats: FileStats
  headerBytes?: number
}

/** The header of a file that has not changed since it was last read, which spares reading it. */
export type KnownHeader = (path: string, stats: FileStats) => { header: Header; headerBytes: number } | undefined

export interface Search {
  known?: KnownHeader
  /** Chooses among the session folders. */
  narrow?: (folders: string[]) => Promise<string[]>
}

/** Every file under `sessions/` that DSH would take for a log, with its header. Like DSH, it skips linked folders. */
export async function findLogs(root: string, job: Job, { known, narrow }: Search = {}): Promise<LogFile[]> {
  const outside: LogFile[] = []
  const folders: string[] = []
  for (const project of listFolder(inRoot(root, SESSIONS))) {
    if (!project.isDirectory()) continue
    const projectFolder = `${SESSIONS}/${project.name}`
    for (const entry of tryListing(root, projectFolder, listFolder, outside)) {
      const path = `${projectFolder}/${entry.name}`
      if (entry.isDirectory()) folders.push(path)
      else if (entry.isFile() && /\.jsonl(?:\.zstd)?$/.test(entry.name))
        outside.push(...(await readLoose(root, projectFolder, path)))
    }
  }
  return [...(await readFolders(root, (await narrow?.(folders)) ?? folders, job, known)), ...outside]
}

/** A folder that cannot be listed is added to `logs`, as an unreadable one. */
function tryListing<Entry>(root: string, folder: string, list: (path: string) => Entry[], logs: LogFile[]): Entry[] {
  try {
    return unlessMissing(() => list(inRoot(root, folder))) ?? []
  } catch (error) {
    const fault = { code: 'unreadable-log', cause: reasonOf(error) } as const
    logs.push({ path: folder, folder, version: 0, compressed: true, stats: fs.lstatSync(inRoot(root, folder)), fault })
    return []
  }
}

/** The logs in these session folders. */
export async function readFolders(root: string, folders: string[], job: Job, known?: KnownHeader): Promise<LogFile[]> {
  const logs: LogFile[] = []
  await readHeadersOf(folders, job, (folder, read) => {
    for (const name of tryListing<string>(root, folder, fs.readdirSync, logs)) {
      const format = parseLogName(name)
      if (format) logs.push(startReading(root, folder, `${folder}/${name}`, format, read, known))
    }
  })
  const unusual = logs.filter(({ header, fault }) => !header && !fault)
  if (unusual.length === 0) return logs
  const reread = new Map(
    await mapConcurrently(unusual, LOGS_IN_FLIGHT, async (log) => {
      await job.advance()
      return [log, await readLogFile(root, log.folder, log.path, log)] as const
    }),
  )
  return logs.flatMap((log) => (reread.has(log) ? (reread.get(log) ?? []) : log))
}

/** The log gets its header now or from `read`. If it gets none, it only keeps a place for what `readLogFile` finds. */
function startReading(
  root: string,
  folder: string,
  path: string,
  { version, compressed }: LogFormat,
  read: ReadHeader,
  known?: KnownHeader,
): LogFile {
  const log: LogFile = { path, folder, version, compressed, stats: NO_STATS, header: undefined, headerBytes: 0 }
  const file = inRoot(root, path)
  try {
    if (known) {
      log.stats = slimStats(fs.statSync(file))
      const earlier = known(path, log.stats)
      log.header = earlier?.header
      log.headerBytes = earlier?.headerBytes
    }
    if (log.header || !compressed) return log
    withFile(file, (fd) => {
      if (!known) log.stats = slimStats(fs.fstatSync(fd))
      read(fd, (line, headerBytes) => {
        log.header = headerIn(line)
        log.headerBytes = headerBytes
      })
    })
  } catch {
    // `readLogFile` reports it.
  }
  return log
}

async function readLoose(root: string, folder: string, path: string): Promise<LogFile[]> {
  const log = await readLogFile(root, folder, path, { version: 0, compressed: path.endsWith('.zstd') })
  const fault = { code: 'loose-log', cause: msg('dsh.loose-log') } as const
  return log ? [{ ...log, version: log.header?.version ?? 0, fault }] : []
}

/** Undefined if the file has gone. */
export async function readLogFile(
  root: string,
  folder: string,
  path: string,
  { version, compressed }: LogFormat,
): Promise<LogFile | undefined> {
  const file = inRoot(root, path)
  const stats = statOf(file)
  if (!stats) return undefined
  const cause = whyNoFile(stats)
  let result: HeaderResult
  try {
    result = cause ? { fault: { code: 'unreadable-log', cause } } : await readFileHeader(file, compressed)
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined
    result = { fault: { code: 'unreadable-log', cause: reasonOf(error) } }
  }
  return { path, folder, version, compressed, stats: slimStats(stats), ...result }
}

export async function readFileHeader(file: string, compressed: boolean): Promise<HeaderResult> {
  const read = (length: number): Promise<HeaderResult> =>
    readHeader(
      withFile(file, (fd) => readAt(fd, 0, length)),
      compressed,
    )
  const result = await read(USUAL_HEADER_BYTES)
  return result.fault?.code === 'torn-header' ? read(MAX_HEADER_BYTES) : result
}

/** For a root that nothing else is writing to. */
export function copyOfFile(root: string, log: LogFile): LogCopy {
  const { version, compressed, header, headerBytes = 0, stats } = log
  const read = (reading?: Reading): Iterable<Buffer> => readFile(inRoot(root, log.path), 0, stats.size, reading)
  return { version, compressed, header, headerBytes, size: stats.size, read }
}
