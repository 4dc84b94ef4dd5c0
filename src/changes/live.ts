// A change beside a running DSH. It has the same journal, but DSH's own services guard the logs and write the storages.
import { posix } from 'node:path'
import {
  AGGREGATE_CACHE,
  CACHE_FOLDER,
  cacheFileOf,
  inRoot,
  logFormatAt,
  REGISTRY,
  SESSION_LOCK,
} from '../dsh/layout.js'
import { type CacheRecord, parseCacheFile, recordSchema } from '../dsh/storage/cache.js'
import { editsBetween, type ListEdits, withIdsOf } from '../dsh/storage/registry-diff.js'
import { emptyRegistry, parseRegistry, readRegistry, type Registry, registryBytes } from '../dsh/storage/registry.js'
import { msg } from '../messages/message.js'
import { flatten, unique } from '../system/collections.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { validate } from '../system/json.js'
import { listFolder, readWhole } from '../system/read.js'
import { removeFile, writeAtomically } from '../system/write.js'
import { type Journal, type JournalGroup, type JournalStep, savedPath } from './journal.js'
import type { Group, Step } from './plan.js'
import { rebaseStorage, versionsOf } from './rebase.js'
import { digestInPath } from './unused-attachments.js'

/** What the plugin lends of the DSH that it runs in. */
export interface RunningDsh {
  /** The sessions that DSH has open. This is for planning; only `hold` makes a write safe. */
  openSessions(): Promise<string[]>
  /** Takes the lock that DSH needs to write in these folders. False if it has the session open. */
  hold(session: string, folders: string[]): Promise<boolean>
  release(session: string): Promise<void>
  /** Replaces or drops the record that gives a session its row in the list. */
  setRecord(session: string, record: CacheRecord | undefined): Promise<void>
  /** Makes every edit that it can, and returns DSH's reasons for the others. */
  editLists(edits: ListEdits): Promise<string[]>
  /** Tells the open windows of sessions that have come, changed or gone. */
  announce(sessions: string[]): Promise<void>
}

function isLogStep({ path }: { path: string }): boolean {
  return logFormatAt(path) !== undefined
}

/** DSH 0.2 does not read the aggregate cache, and a message that it has yet to write may use any attachment. */
function isLeftToDsh({ path, content }: Step): boolean {
  const removesAttachment = !content && digestInPath(path) !== undefined
  return path === AGGREGATE_CACHE || posix.basename(path) === SESSION_LOCK || removesAttachment
}

/** A cache record joins its session's logs, so that both change while the session is held. */
export function liveGroups(groups: Group[]): Group[] {
  const isRecord = ({ steps }: Group): boolean => steps.every(({ path }) => path.startsWith(CACHE_FOLDER))
  const records = Map.groupBy(groups.filter(isRecord), ({ session }) => session)
  return groups
    .filter((group) => !isRecord(group))
    .map((group) => {
      const own = group.steps.some(isLogStep) ? (records.get(group.session) ?? []) : []
      return { ...group, steps: flatten([group, ...own], ({ steps }) => steps).filter((step) => !isLeftToDsh(step)) }
    })
}

/** Runs `work`, which returns the steps that are in place, while DSH cannot open the session. Undefined if it has. */
export async function whileHeld(
  dsh: RunningDsh,
  root: string,
  { session = '', steps }: JournalGroup,
  work: () => Promise<JournalStep[]>,
): Promise<JournalStep[] | undefined> {
  const folders = unique(steps.filter(isLogStep).map(({ path }) => inRoot(root, posix.dirname(path))))
  if (folders.length === 0) return work()
  if (!(await dsh.hold(session, folders))) return undefined
  try {
    const done = await work()
    if (done.length > 0) await dsh.setRecord(session, recordWritten(root, session, done))
    for (const folder of folders) removeLoneLock(folder)
    return done
  } finally {
    await dsh.release(session)
  }
}

function recordWritten(root: string, session: string, steps: JournalStep[]): CacheRecord | undefined {
  const step = steps.find(({ path, after }) => path === cacheFileOf(session) && after !== undefined)
  const entry = step && parseCacheFile(readWhole(inRoot(root, step.path))).value
  return entry && validate(recordSchema, entry.record).value
}

/** DSH notices a lock file that went while it waited for it. */
function removeLoneLock(folder: string): void {
  if (!listFolder(folder).some(({ name }) => logFormatAt(name))) removeFile(`${folder}/${SESSION_LOCK}`)
}

function registryIn(bytes: Buffer | undefined): Registry | undefined {
  return bytes ? parseRegistry(bytes).value : emptyRegistry(true)
}

/** Has DSH list the sessions of `journal`, whose groups are in place but for the registry's step. */
export async function editLists(
  dsh: RunningDsh,
  root: string,
  { id, groups }: Journal,
  skipped: Set<string>,
  job: Job,
): Promise<void> {
  const changed = groups.filter(({ steps }) => steps.some(isLogStep)).flatMap(({ session }) => session ?? [])
  const step = flatten(groups, ({ steps }) => steps).find(({ path }) => path === REGISTRY)
  const versions = step && versionsOf(root, id, step)
  const current = registryIn(versions ? versions.current : readRegistry(root).bytes)
  const rebased = versions && rebaseStorage(REGISTRY, versions.before, versions.after, versions.current, skipped)
  const wanted = versions ? rebased && registryIn(rebased.bytes) : current
  if (!current || !wanted)
    throw new PackError('root-changed', msg('changes.changed-meanwhile', { path: inRoot(root, REGISTRY) }))

  for (const reason of await dsh.editLists(editsBetween(current, wanted, new Set(changed))))
    job.problems.push({ code: 'not-listed', message: msg('plugin.not-listed', { reason }) })
  await dsh.announce(changed)

  // Undo finds a workspace by its id.
  const [planned, actual] = [registryIn(versions?.after), readRegistry(root).value]
  if (step && planned && actual)
    await writeAtomically(savedPath(root, id, step, 'after'), [registryBytes(withIdsOf(planned, actual))])
}
