// Finds the files under sessions/.
import fs from 'node:fs'
import { msg } from '../messages/message.js'
import { mapConcurrently } from '../system/concurrency.js'
import { attempt, reasonOf } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { futureRealFolder, realFolder, segmentsBeneath } from '../system/paths.js'
import { type FileStats, listFolder, slimStats, unlessMissing } from '../system/read.js'
import { inRoot, isPassingFile, type LogFormat, parseLogName, SESSIONS } from './layout.js'
import { LogFile, readLogFile } from './log-file.js'
import type { Header } from './log/header.js'
import { isInPlace } from './rules.js'

/** Their headers share calls to the decoder. */
const LOGS_IN_FLIGHT = 128

/** The header of a file that has not changed since it was last read, which spares reading it. */
export type KnownHeader = (path: string, stats: FileStats) => { header: Header; headerBytes: number } | undefined

export interface Inventory {
  /** Every file that DSH would take for a log, with its header. */
  logs: LogFile[]
  /** The paths of the other files and folders in sessions' folders, such as a plugin's. DSH passes over them. */
  others: string[]
  /** The project and session folders that are links, which DSH does not follow. */
  links: string[]
}

interface Listed {
  folder: string
  path: string
  format: LogFormat
}

/** Unlike DSH, it follows linked folders, so that their sessions are backed up and are never written over. */
export async function takeInventory(root: string, job: Job, known?: KnownHeader): Promise<Inventory> {
  const faulty: LogFile[] = []
  const listed: Listed[] = []
  const others: string[] = []
  const links: string[] = []
  for (const folder of await findSessionFolders(root, faulty, links)) {
    for (const name of tryListing<string>(root, folder, fs.readdirSync, faulty)) {
      const path = `${folder}/${name}`
      const format = parseLogName(name)
      if (format) listed.push({ folder, path, format })
      else if (!isPassingFile(name)) others.push(path)
    }
    if (job.isBreathDue) await job.advance()
  }

  const logs = await mapConcurrently(listed, LOGS_IN_FLIGHT, async (log) => {
    if (job.isBreathDue) await job.advance()
    return (known && unchangedLog(root, log, known)) ?? readLogFile(root, log.folder, log.path, log.format)
  })
  // A link may lead anywhere, so only a log that belongs where the link is counts as this root's.
  const isOurs = (log: LogFile): boolean => !log.header || !linkAbove(links, log.folder) || isInPlace(root, log)
  return { logs: [...logs.filter((log) => log !== undefined).filter(isOurs), ...faulty], others, links }
}

/** The link at or above a folder of the root. */
export function linkAbove(links: string[], folder: string): string | undefined {
  return links.find((link) => `${folder}/`.startsWith(`${link}/`))
}

/** Whether it is a link that leads out of `sessions/`, to a folder or to nothing. One that stays inside adds no log. */
function isOutwardLink(root: string, path: string, entry: fs.Dirent): boolean {
  if (!entry.isSymbolicLink()) return false
  const target = realFolder(inRoot(root, path))
  if (target === undefined) return !fs.existsSync(inRoot(root, path))
  return !segmentsBeneath(futureRealFolder(inRoot(root, SESSIONS)), target)
}

/** Logs that lie directly in a project folder are added to `faulty`, and linked folders to `links`. */
async function findSessionFolders(root: string, faulty: LogFile[], links: string[]): Promise<string[]> {
  const folders: string[] = []
  const isFolder = (path: string, entry: fs.Dirent): boolean => {
    if (!isOutwardLink(root, path, entry)) return entry.isDirectory()
    links.push(path)
    return fs.existsSync(inRoot(root, path))
  }
  for (const project of listFolder(inRoot(root, SESSIONS))) {
    const projectFolder = `${SESSIONS}/${project.name}`
    if (!isFolder(projectFolder, project)) continue
    for (const entry of tryListing(root, projectFolder, listFolder, faulty)) {
      const path = `${projectFolder}/${entry.name}`
      if (isFolder(path, entry)) folders.push(path)
      else if (project.isDirectory() && entry.isFile() && /\.jsonl(?:\.zstd)?$/.test(entry.name))
        faulty.push(...(await readLoose(root, projectFolder, path)))
    }
  }
  return folders
}

/** A folder that cannot be listed is added to `faulty`, as an unreadable log. */
function tryListing<Entry>(root: string, folder: string, list: (path: string) => Entry[], faulty: LogFile[]): Entry[] {
  try {
    return unlessMissing(() => list(inRoot(root, folder))) ?? []
  } catch (error) {
    const found = {
      root,
      folder,
      path: folder,
      version: 0,
      compressed: true,
      stats: fs.lstatSync(inRoot(root, folder)),
    }
    faulty.push(new LogFile(found, { fault: { code: 'unreadable-log', cause: reasonOf(error) } }))
    return []
  }
}

function unchangedLog(root: string, { folder, path, format }: Listed, known: KnownHeader): LogFile | undefined {
  const stats = attempt(() => slimStats(fs.statSync(inRoot(root, path))))
  const earlier = stats && known(path, stats)
  const { version, compressed } = format
  return earlier && new LogFile({ root, folder, path, version, compressed, stats }, earlier)
}

async function readLoose(root: string, folder: string, path: string): Promise<LogFile[]> {
  const log = await readLogFile(root, folder, path, { version: 0, compressed: path.endsWith('.zstd') })
  if (!log) return []
  const { compressed, stats, header, headerBytes } = log
  const fault = { code: 'loose-log', cause: msg('dsh.loose-log') } as const
  const version = header?.version ?? 0
  return [new LogFile({ root, folder, path, version, compressed, stats }, { header, headerBytes, fault })]
}
