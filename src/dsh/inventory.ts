import fs from 'node:fs'
import { decodeText } from '../frames/decode.js'
import { ChunkReader, collect, type Reading } from '../system/chunks.js'
import { messageOf } from '../system/errors.js'
import type { Job } from '../system/job.js'
import {
  type FileStats,
  listFolder,
  readAt,
  readFile,
  slimStats,
  statOf,
  unlessMissing,
  withFile,
} from '../system/read.js'
import { type Header, type HeaderFault, type HeaderResult, MAX_HEADER_BYTES, readHeader } from './header.js'
import { inRoot, type LogFormat, parseLogName, SESSIONS } from './layout.js'
import type { LogCopy } from './log-copy.js'

/** Enough for nearly every header. */
const FIRST_READ_BYTES = 400
const HEADERS_IN_FLIGHT = 256

/** What DSH's start-up rules look at in a log. */
export interface LogPlace extends LogFormat {
  path: string
  header?: Header
  fault?: HeaderFault | { code: 'loose-log'; cause: string }
}

export interface LogFile extends LogPlace {
  folder: string
  stats: FileStats
  headerBytes?: number
}

/** The header of a file that has not changed since it was last read, which spares reading it. */
export type KnownHeader = (path: string, stats: FileStats) => HeaderResult | undefined

/** Every file under `sessions/` that DSH would take for a log, with its header. Like DSH, it skips linked folders. */
export async function findLogs(root: string, job: Job, known?: KnownHeader): Promise<LogFile[]> {
  const logs: LogFile[] = []
  let reading: Promise<LogFile | undefined>[] = []
  let readingBefore: typeof reading = []
  const rotate = async (): Promise<void> => {
    for (const log of await Promise.all(readingBefore)) if (log) logs.push(log)
    readingBefore = reading
    reading = []
    await job.advance()
  }

  const tryListing = <Entry>(folder: string, list: (path: string) => Entry[]): Entry[] => {
    try {
      return unlessMissing(() => list(inRoot(root, folder))) ?? []
    } catch (error) {
      const fault = { code: 'unreadable-log', cause: messageOf(error) } as const
      logs.push({
        path: folder,
        folder,
        version: 0,
        compressed: true,
        stats: fs.lstatSync(inRoot(root, folder)),
        fault,
      })
      return []
    }
  }

  for (const project of listFolder(inRoot(root, SESSIONS))) {
    if (!project.isDirectory()) continue
    const projectFolder = `${SESSIONS}/${project.name}`
    for (const entry of tryListing(projectFolder, listFolder)) {
      const folder = `${projectFolder}/${entry.name}`
      if (entry.isFile() && /\.jsonl(?:\.zstd)?$/.test(entry.name)) reading.push(readLoose(root, projectFolder, folder))
      if (!entry.isDirectory()) continue
      for (const name of tryListing(folder, (path) => fs.readdirSync(path))) {
        const format = parseLogName(name)
        if (format) reading.push(readLogFile(root, folder, `${folder}/${name}`, format, known))
      }
      if (reading.length >= HEADERS_IN_FLIGHT) await rotate()
    }
  }
  await rotate()
  await rotate()
  return logs
}

async function readLoose(root: string, folder: string, path: string): Promise<LogFile | undefined> {
  const log = await readLogFile(root, folder, path, { version: 0, compressed: path.endsWith('.zstd') })
  const fault = { code: 'loose-log', cause: 'it lies directly in a project folder' } as const
  return log && { ...log, version: log.header?.version ?? 0, fault }
}

/** Undefined if the file has gone. */
export async function readLogFile(
  root: string,
  folder: string,
  path: string,
  { version, compressed }: LogFormat,
  known?: KnownHeader,
): Promise<LogFile | undefined> {
  const file = inRoot(root, path)
  let stats = known && statOf(file)
  let result = stats && known?.(path, stats)
  try {
    if (!result) {
      const start = withFile(file, (fd) => {
        stats ??= fs.fstatSync(fd)
        return readAt(fd, 0, FIRST_READ_BYTES)
      })
      result = await readHeader(start, compressed)
      if (result.fault?.code === 'torn-header') result = await readFileHeader(file, compressed)
    }
  } catch (error) {
    stats = statOf(file)
    result = { fault: { code: 'unreadable-log', cause: messageOf(error) } }
  }
  const { header, headerBytes, fault } = result
  return stats && { path, folder, version, compressed, stats: slimStats(stats), header, headerBytes, fault }
}

export function readFileHeader(file: string, compressed: boolean): Promise<HeaderResult> {
  return readHeader(
    withFile(file, (fd) => readAt(fd, 0, MAX_HEADER_BYTES)),
    compressed,
  )
}

/** For a root that nothing else is writing to. */
export function copyOfFile(root: string, log: LogFile): LogCopy {
  const { version, compressed, header, headerBytes = 0, stats } = log
  const read = (reading?: Reading): Iterable<Buffer> => readFile(inRoot(root, log.path), 0, stats.size, reading)
  return { version, compressed, header, headerBytes, size: stats.size, read }
}

/** The header of a log whose first frame holds more than the header, as when it was recompressed whole. */
export async function headerInFirstLine(root: string, log: LogFile): Promise<Header | undefined> {
  const text = new ChunkReader(decodeText(readFile(inRoot(root, log.path))))
  const start = await collect(text.take(MAX_HEADER_BYTES))
  await text.close()
  return (await readHeader(start, false)).header
}
