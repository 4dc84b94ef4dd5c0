import fs from 'node:fs'
import type { Text } from '../messages/message.js'
import { hasCode, reasonOf } from '../system/errors.js'
import { type FileStats, readAt, readFile, slimStats, whyNoFile, withFile } from '../system/read.js'
import { inRoot, type LogFormat } from './layout.js'
import {
  type Header,
  type HeaderFault,
  type HeaderResult,
  MAX_HEADER_BYTES,
  readHeader,
  USUAL_HEADER_BYTES,
} from './log/header.js'
import { Log } from './log/log.js'

export type FileFault = HeaderFault | { code: 'loose-log'; cause: Text }

interface Found extends LogFormat {
  root: string
  folder: string
  path: string
  stats: FileStats
  /** For a file that is not at its path on a disk, such as one in a ZIP. */
  read?: Log['read']
}

/** A file of a root that DSH would take for a log, as far as it reached when it was found. */
export class LogFile extends Log<Header | undefined> {
  readonly folder: string
  readonly stats: FileStats
  /** Why it is no usable log. */
  readonly fault: FileFault | undefined

  constructor(
    { root, folder, path, version, compressed, stats, read }: Found,
    { header, headerBytes = 0, fault }: { header?: Header; headerBytes?: number; fault?: FileFault },
  ) {
    const { size } = stats
    super({
      path,
      version,
      compressed,
      header,
      headerBytes,
      size,
      read: read ?? ((reading) => readFile(inRoot(root, path), 0, size, reading)),
    })
    this.folder = folder
    this.stats = stats
    this.fault = fault
  }
}

/** Undefined if the file has gone. */
export async function readLogFile(
  root: string,
  folder: string,
  path: string,
  { version, compressed }: LogFormat,
): Promise<LogFile | undefined> {
  const file = inRoot(root, path)
  const found = (stats: fs.Stats): Found => ({ root, folder, path, version, compressed, stats: slimStats(stats) })
  const unreadable = (stats: fs.Stats, cause: Text): LogFile =>
    new LogFile(found(stats), { fault: { code: 'unreadable-log', cause } })
  try {
    const { stats, start } = withFile(file, readStart)
    const cause = whyNoFile(stats)
    if (cause) return unreadable(stats, cause)
    return new LogFile(found(stats), await headerFrom(start, file, compressed))
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined
    const stats = fs.lstatSync(file)
    return unreadable(stats, (stats.isSymbolicLink() ? undefined : whyNoFile(stats)) ?? reasonOf(error))
  }
}

function readStart(fd: number): { stats: fs.Stats; start: Buffer } {
  const stats = fs.fstatSync(fd)
  return { stats, start: readAt(fd, 0, stats.isFile() ? USUAL_HEADER_BYTES : 0) }
}

async function headerFrom(start: Buffer, file: string, compressed: boolean): Promise<HeaderResult> {
  const result = await readHeader(start, compressed)
  if (result.fault?.code !== 'torn-header') return result
  const longerStart = withFile(file, (fd) => readAt(fd, 0, MAX_HEADER_BYTES))
  return readHeader(longerStart, compressed)
}

export function readFileHeader(file: string, compressed: boolean): Promise<HeaderResult> {
  return headerFrom(withFile(file, readStart).start, file, compressed)
}
