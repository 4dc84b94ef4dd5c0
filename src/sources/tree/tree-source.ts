// The sessions in a tree of files: another DSH folder, what DSH's /export wrote, or bare logs.
import { homedir } from 'node:os'
import { posix, win32 } from 'node:path'
import { isPassingFile, SESSIONS } from '../../dsh/layout.js'
import type { LogFile } from '../../dsh/log-file.js'
import type { Listing } from '../../dsh/root.js'
import { whyNotSetup } from '../../dsh/setup.js'
import { msg, type Text } from '../../messages/message.js'
import { idOfFile } from '../../session/group.js'
import { flatten, keyBy, unique } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { styleOf } from '../../system/paths.js'
import { inEncoding } from '../encoding.js'
import { reportStorages } from '../root/open-root.js'
import { sessionsIn } from '../root/root-source.js'
import type { Machine, PlainFile, Source } from '../source.js'
import type { FileTree, TreeFile } from './file-tree.js'
import { filesOfHome, isLinkToSessions, isLogInHome, mayBeLooseLog, readLogs } from './find-logs.js'
import { withoutUnreadable } from './left-out.js'
import { reportPassedOver } from './passed-over.js'
import { attachmentsAmong } from './tree-attachments.js'
import { readStorages } from './tree-storages.js'

const USER_FOLDER = /^(?:[a-z]:\\Users\\[^\\]+|\/(?:home|Users)\/[^/]+|\/root(?=\/|$))/i

export async function sourceOfTree(tree: FileTree, job: Job): Promise<Source> {
  const { location } = tree
  const inHome = filesOfHome(tree)
  const files = inHome ?? tree.files
  const links = files.filter(isLinkToSessions).map(({ path, link = '' }) => ({
    code: 'unreadable-log',
    path,
    message: msg('tree.link-not-followed', { path, link }),
  }))
  job.problems.push(...links)

  const found = await readLogs(files.filter(inHome ? isLogInHome : mayBeLooseLog), job)
  // Other programs write .jsonl files too.
  const logs = found.filter(({ header, path }) => header ?? posix.basename(path).startsWith('session'))
  const plainFiles = inHome ? plainFilesOf(inHome, logs) : []
  const taken = new Set([...logs, ...plainFiles].map(({ path }) => path))
  const searched = inHome ? inHome.filter(({ path }) => path.startsWith(`${SESSIONS}/`)) : files
  await reportPassedOver(
    searched.filter(({ path }) => !taken.has(path)),
    job,
  )
  if (logs.length === 0) {
    const reasons = job.problems.map(({ message }) => message)
    throw new PackError('not-a-source', msg('tree.no-sessions', { location }), reasons)
  }
  const source = await sourceOf(location, files, logs, job)
  if (!inHome) return inEncoding(source, source.compressed, job)
  return { ...source, files: plainFiles, listsEveryWorkspace: true, hasUncheckedSetup: true }
}

/** A file that the user named is a log whatever its name. */
export async function sourceOfLog(location: Text, file: TreeFile, others: TreeFile[], job: Job): Promise<Source> {
  const logs = await readLogs([file], job)
  const reason = logs[0] ? logs[0].fault?.cause : job.problems.at(-1)?.message
  if (reason) throw new PackError('not-a-source', msg('tree.not-a-log', { location, reason }))
  return sourceOf(location, others, logs, job)
}

async function sourceOf(location: Text, files: TreeFile[], logs: LogFile[], job: Job): Promise<Source> {
  const compressed = 2 * logs.filter((log) => log.compressed).length >= logs.length
  const storages = await readStorages(files, unique(logs.map(idOfFile)), job)
  const listing: Listing = { path: job.say(location), logs, compressed, ...storages }
  reportStorages(listing, job)
  return {
    ...sessionsIn(listing),
    ...attachmentsAmong(files),
    location,
    createdAt: logs.reduce((latest, { stats }) => Math.max(latest, stats.mtimeMs), 0),
    machine: machineOf(logs),
    compressed,
    files: [],
    isFolderGone: () => false,
    withoutRot: withoutUnreadable,
  }
}

/** Nothing records the machine, but the project folders show its system and, most often, the user's folder. */
function machineOf(logs: LogFile[]): Machine {
  const folders = unique(flatten(logs, ({ header }) => (header?.cwd === undefined ? [] : [header.cwd])))
  const home = folders.map((folder) => USER_FOLDER.exec(folder)?.[0]).find(Boolean) ?? homedir()
  const isWindows = folders.some((folder) => styleOf(folder) === win32)
  return { host: '', platform: isWindows ? 'win32' : 'posix', home }
}

/** The files beside logs, and the set-up. */
function plainFilesOf(files: TreeFile[], logs: LogFile[]): PlainFile[] {
  const logIn = keyBy(logs, ({ folder }) => folder)
  return flatten(files, (file): PlainFile[] => {
    const { path, link, executable } = file
    if (!path.startsWith(`${SESSIONS}/`)) return whyNotSetup(path) ? [] : [{ file, path, link, executable }]
    const segments = path.split('/')
    const log = logIn.get(segments.slice(0, 3).join('/'))
    const travels = link === undefined && !isLogInHome(file) && !segments.slice(3).some(isPassingFile)
    return log && travels ? [{ file, path, session: idOfFile(log) }] : []
  })
}
