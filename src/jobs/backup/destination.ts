// Decides which repository and origin a root's backups go to, and remembers it.
import fs from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { msg, type Text } from '../../messages/message.js'
import type { Origin } from '../../sources/repository/format/origin.js'
import { Repository } from '../../sources/repository/format/repository.js'
import { textChecksum } from '../../system/checksum.js'
import { attempt, messageOf, PackError } from '../../system/errors.js'
import { hostLabel } from '../../system/host.js'
import type { Job } from '../../system/job.js'
import { jsonBytes, parseJson } from '../../system/json.js'
import { foldCase, isPortableName } from '../../system/paths.js'
import { listIfReadable } from '../../system/read.js'
import { idOfRoot, stateFolder } from '../../system/state-folder.js'
import { saveFile } from '../../system/write.js'

const ORIGIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u

const knownSchema = z.object({
  root: z.string(),
  repository: z.string(),
  origin: z.string(),
  /** A job has been installed, and has yet to make a snapshot. */
  isEmpty: z.optional(z.boolean()),
})
type Known = z.infer<typeof knownSchema>

export interface DestinationOptions {
  /** A folder or `rclone:REMOTE:PATH`; made on first use. */
  repository: string
  /** The name of this root's folder in the repository. The default is the one that it used last. */
  origin?: string
  /** Start again where this root's repository, or its folder in one, has gone. */
  new?: boolean
  /** For a run that nobody watches: never make a repository. */
  unattended?: boolean
  dryRun?: boolean
}

export interface Destination {
  repository: Repository
  origin: Origin
  /** The repository was made just now or, in a dry run, would be. */
  created: boolean
  /** This root has made snapshots there, and the user has not asked to start again. */
  expectsSnapshots: boolean
}

/** One file for each repository, so that jobs which run at once do not undo each other's entries. */
function recordName(location: string): string {
  return `${textChecksum(foldCase(location))}.json`
}

function recordFolder(root: string): string {
  return join(stateFolder(), 'repositories', idOfRoot(root))
}

/** By file name. A record that cannot be read still shows that the repository was there. */
function readRecords(root: string): Map<string, Known | undefined> {
  const names = listIfReadable(recordFolder(root)).map(({ name }) => name)
  const read = (name: string): Known | undefined =>
    attempt(() => parseJson(knownSchema, fs.readFileSync(join(recordFolder(root), name))).value)
  return new Map(names.map((name) => [name, read(name)]))
}

function checkOriginName(name: string): string {
  if (ORIGIN_NAME.test(name) && isPortableName(name)) return name
  throw new PackError('usage', msg('backup.bad-machine-name', { name }))
}

/** The origin that a root used here last, or in this repository under another path, or else one named after the host. */
export function originNameOf(root: string, repository: Repository): string {
  const records = readRecords(root)
  const usedHere = records.get(recordName(repository.store.location))?.origin
  const usedElsewhere = [...records.values()].flatMap((known) => known?.origin ?? [])
  const fresh = `${hostLabel()}-${idOfRoot(root).slice(0, 8)}`
  const found = [fresh, ...usedElsewhere].find((name) => repository.findOriginName(name))
  return checkOriginName(usedHere ?? found ?? fresh)
}

function vanished(what: Text): PackError {
  return new PackError('no-repository', msg('backup.vanished', { what }))
}

export function vanishedOrigin(root: string, { location }: Origin): PackError {
  return vanished(msg('backup.repository-gone', { root, location }))
}

/** Makes the repository if that is safe. One that has vanished is most often a disk that is not plugged in. */
export async function openForBackup(root: string, options: DestinationOptions, job: Job): Promise<Destination> {
  if (options.origin !== undefined) checkOriginName(options.origin)
  const repository = await Repository.at(options.repository, job)
  const { location } = repository.store
  const origin = repository.originFor(options.origin ?? originNameOf(root, repository))
  const records = readRecords(root)

  if (!repository.exists && options.unattended) throw vanished(msg('backup.no-repository', { location }))
  if (!repository.exists && records.has(recordName(location)) && !options.new)
    throw vanished(msg('backup.repository-gone', { root, location }))
  const known = records.get(recordName(location))
  const wasUsed = known?.origin === origin.name && !known.isEmpty
  const expectsSnapshots = wasUsed && !options.new
  if (expectsSnapshots && !repository.findOriginName(origin.name)) throw vanishedOrigin(root, origin)
  repository.refuseOtherFiles(root)

  const created = !repository.exists
  if (!options.dryRun) await repository.mark()
  if (created)
    job.notes.push(msg(options.dryRun ? 'backup.would-make-repository' : 'backup.made-repository', { location }))
  else if (options.new && (await hasSnapshots(origin))) job.notes.push(msg('backup.new-not-needed', { location }))
  return { repository, origin, created, expectsSnapshots }
}

async function hasSnapshots(origin: Origin): Promise<boolean> {
  await origin.refresh()
  return origin.snapshots.length > 0
}

/** Called once the origin has a snapshot, unless it `isEmpty`. */
export async function remember(
  root: string,
  origin: Origin,
  job: Job,
  { isEmpty }: Pick<Known, 'isEmpty'> = {},
): Promise<void> {
  const { location } = origin.store
  const earlier = readRecords(root).get(recordName(location))
  if (earlier?.origin === origin.name && earlier.isEmpty === isEmpty) return
  const known: Known = { root, repository: location, origin: origin.name, isEmpty }
  try {
    await saveFile(join(recordFolder(root), recordName(location)), jsonBytes(known, 2))
  } catch (error) {
    job.notes.push(msg('backup.not-remembered', { reason: messageOf(error) }))
  }
}
