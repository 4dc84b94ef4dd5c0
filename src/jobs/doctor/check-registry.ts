// storages/workspace.json, and the folders that sessions belong in.
import nodePath from 'node:path'
import { registryGroups } from '../../changes/storage-steps.js'
import { inRoot, REGISTRY, SESSIONS } from '../../dsh/layout.js'
import { isSubagent } from '../../dsh/log/header.js'
import { brokenLinksOf } from '../../dsh/root.js'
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
import { msg } from '../../messages/message.js'
import { memoize } from '../../system/collections.js'
import { isAbsoluteOn, realFolder } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import type { CheckedLogs } from './check-logs.js'
import { checkStorageFile } from './check-storage-file.js'
import type { Examination } from './examination.js'
import { salvageRegistry } from './salvage-registry.js'

/** The registry as far as it can be read. Undefined if there is none, or if it is of a version that we must not touch. */
export async function readableRegistry(exam: Examination): Promise<Registry | undefined> {
  const file = exam.state.registry
  const registry = file.fault && file.bytes && !isOfLaterVersion(file) ? await salvageRegistry(file.bytes) : file.value
  if (file.bytes && !registry) exam.job.notes.push(msg('doctor.later-registry', { path: REGISTRY }))
  else await checkStorageFile(exam, file, 'stops-dsh', msg('doctor.fix-rebuild-registry'))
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
      message: msg('doctor.no-registry', { path: REGISTRY }),
      fix: msg('doctor.fix-list-all'),
    })
  const faults = file.value ? registryFaults(file.value) : []
  for (const fault of faults)
    exam.repairable({
      code: 'inconsistent-registry',
      severity: 'stops-dsh',
      path: REGISTRY,
      message: msg('common.fault-of', { path: REGISTRY, reason: fault }),
      fix: msg('doctor.fix-repair'),
    })

  let registry = found ?? emptyRegistry(true)
  if (isRebuilt || faults.length > 0) registry = mend(registry, folderOf)
  const isAllSeen =
    isReachable &&
    brokenLinksOf(exam.state).length === 0 &&
    !exam.state.logs.some(({ fault }) => fault?.code === 'unreadable-log')
  if (isAllSeen) registry = withoutGhosts(exam, registry, logs, isRebuilt)
  // DSH itself groups the sessions of a registry that is not initialized.
  if (registry.global.initialized) registry = admit(registry, unlisted(exam, registry, logs, folderOf, isRebuilt))
  exam.groups.push(...registryGroups(exam.state, registry))
}

/** With `sessions/` on a disk that is unplugged, every listed id would look deleted. */
function checkSessionsFolder(exam: Examination, registry: Registry | undefined, logs: CheckedLogs): boolean {
  const hasLogs = exam.state.logs.length > 0 || logs.sessions.size > 0
  if (hasLogs || !registry || listingsOf(registry).size === 0) return true
  const state = statOf(inRoot(exam.state.path, SESSIONS)) ? msg('doctor.holds-no-log') : msg('doctor.folder-missing')
  const message = msg('doctor.no-sessions-folder', { folder: SESSIONS, state })
  const fix = msg('doctor.fix-connect', { command: exam.command('restore', 'SOURCE') })
  exam.unrepairable({ code: 'no-sessions-folder', severity: 'loses-session', path: SESSIONS, message, fix })
  return false
}

function withoutGhosts(exam: Examination, registry: Registry, logs: CheckedLogs, isRebuilt: boolean): Registry {
  const ghosts = new Set(
    [...listingsOf(registry).keys()].filter((id) => !logs.sessions.has(id) && !logs.unsettled.has(id)),
  )
  for (const session of isRebuilt ? [] : ghosts) {
    if (logs.setAside.has(session)) continue
    const afterFix = msg('doctor.restore-if-wanted', { command: exam.command('restore', 'SOURCE', session) })
    exam.repairable({
      code: 'listed-without-log',
      severity: 'cosmetic',
      session,
      message: msg('doctor.listed-without-log', { session }),
      fix: msg('doctor.fix-unlist', { afterFix }),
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
    const message = listedAt ? msg('doctor.listed-elsewhere', { id, listedAt }) : msg('doctor.unlisted', { id })
    if (!isRebuilt)
      exam.repairable({
        code: 'unlisted-session',
        severity: 'cosmetic',
        session: id,
        message,
        fix: msg('doctor.fix-list', { path }),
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
  const withSubagents = Map.groupBy([...sessions.values()], ({ header }) => header.cwd)
  for (const [path = '', headers] of Map.groupBy(homeless, ({ cwd }) => cwd)) {
    const count = withSubagents.get(path)?.length ?? 0
    const isForeign = !isAbsoluteOn(nodePath, path)
    exam.unrepairable({
      code: isForeign ? 'foreign-folder' : 'missing-folder',
      severity: headers.every(({ id }) => marks.get(id) === 'archived') ? 'cosmetic' : 'loses-session',
      path,
      message: msg(isForeign ? 'doctor.foreign-folder' : 'doctor.missing-folder', { path, count }),
      fix: msg(isForeign ? 'doctor.fix-foreign-folder' : 'doctor.fix-missing-folder', {
        command: exam.command('move', path, 'NEW'),
      }),
    })
  }
}
