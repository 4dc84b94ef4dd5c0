// storages/workspace.json, and the folders that sessions belong in.
import nodePath from 'node:path'
import { registryGroups } from '../../changes/storage-steps.js'
import { inRoot, REGISTRY, SESSIONS } from '../../dsh/layout.js'
import { isSubagent } from '../../dsh/log/header.js'
import { admit, type Arrival, mend, withWorkspaces } from '../../dsh/storage/registry-edit.js'
import {
  emptyRegistry,
  isOfLaterVersion,
  listingsOf,
  marksOf,
  type Registry,
  registryFaults,
  workspacesOf,
} from '../../dsh/storage/registry.js'
import { groupBy, memoize } from '../../system/collections.js'
import { isAbsoluteOn, realFolder } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { count } from '../../system/words.js'
import type { CheckedLogs } from './check-logs.js'
import { checkStorageFile } from './check-storage-file.js'
import type { Examination } from './examination.js'
import { salvageRegistry } from './salvage-registry.js'

/** The registry as far as it can be read. Undefined if there is none, or if it is of a version that we must not touch. */
export async function readableRegistry(exam: Examination): Promise<Registry | undefined> {
  const file = exam.state.registry
  const registry = file.fault && file.bytes && !isOfLaterVersion(file) ? await salvageRegistry(file.bytes) : file.value
  if (file.bytes && !registry)
    exam.job.notes.push(`${REGISTRY} is of a later version than this dsh-pack knows, so it was not checked.`)
  else
    await checkStorageFile(
      exam,
      file,
      'stops-dsh',
      '--fix rebuilds it, keeping what is readable, and quarantines the original.',
    )
  return registry
}

export function checkRegistry(exam: Examination, found: Registry | undefined, logs: CheckedLogs): void {
  const file = exam.state.registry
  const real = memoize(realFolder)
  const folderOf = (id: string): string | undefined => real(logs.sessions.get(id)?.header.cwd ?? '')
  checkFolders(exam, found ?? emptyRegistry(false), logs, folderOf)
  if (file.fault && !found) return
  if (!found && logs.sessions.size === 0) return
  const isReachable = checkSessionsFolder(exam, found, logs)

  const isRebuilt = !file.value
  if (!found)
    exam.repairable({
      code: 'no-storages',
      severity: 'cosmetic',
      path: REGISTRY,
      message: `There are sessions but no ${REGISTRY}, as when sessions/ is copied alone.`,
      fix: '--fix lists each in the workspace of its folder.',
    })
  const faults = file.value ? registryFaults(file.value) : []
  for (const fault of faults)
    exam.repairable({
      code: 'inconsistent-registry',
      severity: 'stops-dsh',
      path: REGISTRY,
      message: `${REGISTRY}: ${fault}.`,
      fix: '--fix mends it.',
    })

  let registry = found ?? emptyRegistry(true)
  if (isRebuilt || faults.length > 0) registry = mend(registry, folderOf)
  const isAllSeen = isReachable && !exam.state.logs.some(({ fault }) => fault?.code === 'unreadable-log')
  if (isAllSeen) registry = withoutGhosts(exam, registry, logs, isRebuilt)
  // DSH itself groups the sessions of a registry that is not initialized.
  if (registry.global.initialized) registry = admit(registry, unlisted(exam, registry, logs, folderOf, isRebuilt))
  exam.groups.push(...registryGroups(exam.state, registry))
}

/** With `sessions/` on a disk that is unplugged, every listed id would look deleted. */
function checkSessionsFolder(exam: Examination, registry: Registry | undefined, logs: CheckedLogs): boolean {
  const hasLogs = exam.state.logs.length > 0 || logs.sessions.size > 0
  if (hasLogs || !registry || listingsOf(registry).size === 0) return true
  const state = statOf(inRoot(exam.state.path, SESSIONS)) ? 'holds no log' : 'is missing or is a link to nowhere'
  const message = `The workspaces list sessions, but ${SESSIONS}/ ${state}.`
  const fix = `Connect its disk, or restore everything: ${exam.command('restore', 'SOURCE')}`
  exam.unrepairable({ code: 'no-sessions-folder', severity: 'loses-session', path: SESSIONS, message, fix })
  return false
}

function withoutGhosts(exam: Examination, registry: Registry, logs: CheckedLogs, isRebuilt: boolean): Registry {
  const ghosts = new Set(
    [...listingsOf(registry).keys()].filter((id) => !logs.sessions.has(id) && !logs.unsettled.has(id)),
  )
  for (const session of isRebuilt ? [] : ghosts) {
    if (logs.setAside.has(session)) continue
    const afterFix = `If it was not deleted on purpose: ${exam.command('restore', 'SOURCE', session)}`
    exam.repairable({
      code: 'listed-without-log',
      severity: 'cosmetic',
      session,
      message: `Session ${session} is listed but has no log.`,
      fix: `--fix takes it off the list. ${afterFix}`,
      afterFix,
    })
  }
  if (ghosts.size === 0) return registry
  const records = [...workspacesOf(registry)].map(
    ([id, record]) =>
      [id, { ...record, sessionIds: record.sessionIds.filter((session) => !ghosts.has(session)) }] as const,
  )
  return withWorkspaces(registry, new Map(records))
}

function unlisted(
  exam: Examination,
  registry: Registry,
  { sessions }: CheckedLogs,
  folderOf: (id: string) => string | undefined,
  isRebuilt: boolean,
): Arrival[] {
  const [listings, marks, workspaces] = [listingsOf(registry), marksOf(registry), workspacesOf(registry)]
  const arrivals: (Arrival & { createdAt: number })[] = []
  for (const [id, { header }] of sessions) {
    const [path, listedAt] = [folderOf(id), workspaces.get(listings.get(id) ?? '')?.path]
    if (!path || path === listedAt || isSubagent(header)) continue
    if (!isRebuilt && listedAt === undefined && marks.get(id) === 'archived') continue
    arrivals.push({ id, home: { path }, createdAt: header.createdAt })
    const message = `Session ${id} shows under "Ungrouped": ${listedAt ? `it is listed in ${listedAt}, which is not its folder` : 'no workspace lists it'}.`
    if (!isRebuilt)
      exam.repairable({
        code: 'unlisted-session',
        severity: 'cosmetic',
        session: id,
        message,
        fix: `--fix lists it in the workspace of ${path}.`,
      })
  }
  return arrivals.sort((a, b) => b.createdAt - a.createdAt)
}

function checkFolders(
  exam: Examination,
  registry: Registry,
  { sessions }: CheckedLogs,
  folderOf: (id: string) => string | undefined,
): void {
  const marks = marksOf(registry)
  const homeless = [...sessions.values()]
    .map(({ header }) => header)
    .filter((header) => header.cwd !== undefined && !isSubagent(header) && !folderOf(header.id))
  for (const [path = '', headers] of groupBy(homeless, ({ cwd }) => cwd)) {
    const isForeign = !isAbsoluteOn(nodePath, path)
    exam.unrepairable({
      code: isForeign ? 'foreign-folder' : 'missing-folder',
      severity: headers.every(({ id }) => marks.get(id) === 'archived') ? 'cosmetic' : 'loses-session',
      path,
      message: `${path}, the folder of ${count(headers.length, 'session')}, ${isForeign ? 'is a path of another system' : 'does not exist'}.`,
      fix: `${isForeign ? 'Say' : 'Bring the folder back, or say'} where the project is now: ${exam.command('move', path, 'NEW')}`,
    })
  }
}
