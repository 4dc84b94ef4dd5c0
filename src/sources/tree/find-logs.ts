// Finds the logs among the files of a tree. A name only makes a file a candidate: its header says what it is.
import { posix } from 'node:path'
import { logFormatAt, SESSIONS, SQLITE_MARK } from '../../dsh/layout.js'
import { LogFile } from '../../dsh/log-file.js'
import { MAX_HEADER_BYTES, readHeader } from '../../dsh/log/header.js'
import { MAGIC_BYTES } from '../../frames/scanner.js'
import { msg } from '../../messages/message.js'
import { startOf } from '../../system/chunks.js'
import { flatten, unique } from '../../system/collections.js'
import { MAX_TIME } from '../../system/dates.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { type FileTree, isAttached, type TreeFile } from './file-tree.js'
import { orLeftOut } from './left-out.js'

/** The files of the one DSH folder in a tree, by their paths in it. Undefined if there is none. */
export function filesOfHome(tree: FileTree): TreeFile[] | undefined {
  const { files, location } = tree
  const homeOf = ({ path }: TreeFile): string[] => {
    const inner = path.split('/').slice(-4).join('/')
    return logFormatAt(inner) ? [path.slice(0, -inner.length)] : []
  }
  const found = unique(flatten(files, homeOf))
  // A copy that lies inside a DSH folder does not compete with it.
  const [home, ...others] = found.filter((inner) => !found.some((outer) => outer !== inner && inner.startsWith(outer)))
  if (home === undefined) return undefined
  if (others.length > 0) throw new PackError('ambiguous', msg('tree.several-homes', { location }), [home, ...others])
  const inHome = flatten(files, (file) =>
    file.path.startsWith(home) ? [{ ...file, path: file.path.slice(home.length) }] : [],
  )
  if (inHome.some(({ path }) => path.startsWith(`${SQLITE_MARK}/`)))
    throw new PackError('sqlite-root', msg('dsh.sqlite', { root: location, file: SQLITE_MARK }))
  return inHome
}

export function isLogInHome({ path }: TreeFile): boolean {
  return logFormatAt(path) !== undefined
}

/** Links where a DSH folder has sessions. What lies behind them is not read, which the user has to know. */
export function isLinkToSessions({ path, link }: TreeFile): boolean {
  const segments = path.split('/')
  return link !== undefined && segments[0] === SESSIONS && (segments.length < 4 || logFormatAt(path) !== undefined)
}

/** Browsers and people rename files: `session (1).jsonl`, `login.jsonl.zst`. */
export function mayBeLooseLog({ path }: TreeFile): boolean {
  return /\.jsonl(?:\.zstd?)?$/i.test(path) && !isAttached(path)
}

export async function readLogs(files: TreeFile[], job: Job): Promise<LogFile[]> {
  const logs: LogFile[] = []
  for (const file of files) {
    const log = file.link === undefined ? await orLeftOut(file, job, () => readLog(file)) : undefined
    if (log) logs.push(log)
    await job.advance()
  }
  return logs
}

async function readLog(file: TreeFile): Promise<LogFile> {
  const { path, size } = file
  const start = await startOf(file.read(), MAX_HEADER_BYTES)
  const named = logFormatAt(path)
  const compressed = named?.compressed ?? start.subarray(0, MAGIC_BYTES.length).equals(MAGIC_BYTES)
  const result = await readHeader(start, compressed)
  const version = named?.version ?? result.header?.version ?? 0
  const mtimeMs = Math.min(MAX_TIME, file.modifiedAt || 0)
  const stats = { size, mtimeMs, ctimeMs: mtimeMs, birthtimeMs: mtimeMs, ino: 0 }
  const found = { root: '', folder: posix.dirname(path), path, version, compressed, stats }
  return new LogFile({ ...found, read: (reading) => file.read(reading) }, result)
}
