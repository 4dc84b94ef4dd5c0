import fs from 'node:fs'
import { basename, posix, relative, sep } from 'node:path'
import {
  ATTACHMENTS,
  homeAbove,
  homesBelow,
  inRoot,
  isHome,
  refuseSqliteRoot,
  SESSIONS,
  STORAGES,
} from '../../dsh/layout.js'
import { isCredentialPath, isInstalled, whyNotSetup } from '../../dsh/setup.js'
import { msg } from '../../messages/message.js'
import type { Reading } from '../../system/chunks.js'
import { PackError, reasonOf } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { readFile, unlessMissing } from '../../system/read.js'
import { isSystemError } from '../../system/system-errors.js'
import { FileTree, type TreeFile } from './file-tree.js'

/** Enough for a folder of unpacked exports. A folder that is no DSH folder may be a whole disk. */
const MAX_LOOSE_DEPTH = 5

/** The files in a folder that may hold sessions. Links in it are recorded and never followed. */
export async function folderTree(named: string, job: Job): Promise<FileTree> {
  const folder = fs.realpathSync(named)
  const home = homeAt(folder)
  if (home !== undefined) {
    refuseSqliteRoot(home)
    return listed(home === folder ? named : home, home, [''], job)
  }
  const above = homeAbove(folder)
  if (above === undefined) return listed(named, folder, [''], job, MAX_LOOSE_DEPTH)
  // Sessions that are named by their folder still need their titles and attachments.
  return listed(named, above, [relative(above, folder).replaceAll(sep, '/'), STORAGES, ATTACHMENTS], job)
}

/** Where the titles and attachments of a log in this folder would be: in its DSH folder, or beside it in an export. */
export async function filesNear(folder: string, job: Job): Promise<TreeFile[]> {
  const home = homeAbove(folder)
  const starts = home === undefined ? ['media', 'files'] : [STORAGES, ATTACHMENTS]
  return (await listed(folder, home ?? folder, starts, job, MAX_LOOSE_DEPTH)).files
}

function homeAt(folder: string): string | undefined {
  if (isHome(folder)) return folder
  const homes = homesBelow(folder).filter((home) => !fs.lstatSync(home).isSymbolicLink())
  const usual = homes.find((home) => basename(home) === '.dsh')
  if (usual !== undefined || homes.length < 2) return usual ?? homes[0]
  throw new PackError('ambiguous', msg('tree.several-homes', { location: folder }), homes)
}

async function listed(
  location: string,
  base: string,
  starts: string[],
  job: Job,
  maxDepth = Infinity,
): Promise<FileTree> {
  const tree = new FileTree(location)
  const visit = async (path: string, depth: number): Promise<void> => {
    await job.advance()
    try {
      const stats = unlessMissing(() => fs.lstatSync(inRoot(base, path), { bigint: true }))
      if (!stats) return
      if (stats.isSymbolicLink()) tree.add(linkAt(base, path, stats))
      else if (stats.isFile()) tree.add(fileAt(base, path, stats))
      else if (stats.isDirectory() && depth < maxDepth && !isPassedOver(path, maxDepth === Infinity))
        await visitFolder(path, depth)
    } catch (error) {
      if (!isSystemError(error) || path === '') throw error
      const message = msg('tree.unreadable', { path: inRoot(base, path), reason: reasonOf(error) })
      job.problems.push({ code: 'unreadable-log', path, message })
    }
  }
  const visitFolder = async (path: string, depth: number): Promise<void> => {
    const names = fs.readdirSync(inRoot(base, path))
    const isReadToTheEnd = names.includes(SESSIONS) && isHome(inRoot(base, path))
    for (const name of names) await visit(posix.join(path, name), isReadToTheEnd ? -Infinity : depth + 1)
  }
  for (const start of starts) if (!starts.some((other) => start.startsWith(`${other}/`))) await visit(start, 0)
  return tree
}

function isPassedOver(folder: string, isInHome: boolean): boolean {
  if (isInstalled(folder) || posix.basename(folder) === '.dsh-pack') return true
  return isInHome && whyNotSetup(folder) === 'rebuilt'
}

function identityOf({ dev, ino }: fs.BigIntStats): string {
  return `${dev}:${ino}`
}

function fileAt(base: string, path: string, stats: fs.BigIntStats): TreeFile {
  const size = Number(stats.size)
  return {
    path,
    size,
    modifiedAt: Number(stats.mtimeMs),
    identity: identityOf(stats),
    executable: (Number(stats.mode) & fs.constants.S_IXUSR) !== 0,
    read: (reading) => readAll(inRoot(base, path), size, reading),
  }
}

/** A credential file that is a link makes a credential of what it points to. */
function linkAt(base: string, path: string, stats: fs.BigIntStats): TreeFile {
  const file = inRoot(base, path)
  const target = isCredentialPath(path) ? unlessMissing(() => fs.statSync(file, { bigint: true })) : undefined
  return { ...fileAt(base, path, target ?? stats), size: 0, link: fs.readlinkSync(file), read: () => [] }
}

function* readAll(path: string, size: number, reading?: Reading): Generator<Buffer> {
  let length = 0
  for (const chunk of readFile(path, 0, size, reading)) {
    length += chunk.length
    yield chunk
  }
  if (length < size) throw new PackError('log-changed', msg('dsh.log-changed', { path }))
}
