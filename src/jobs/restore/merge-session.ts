// What a restore does with a session that the target has already.
import { byVersion } from '../../dsh/layout.js'
import { hasHeader, type Log } from '../../dsh/log/log.js'
import { generationsOf, identifies } from '../../dsh/storage/cache-record.js'
import type { CacheEntry } from '../../dsh/storage/cache.js'
import { msg, type Text } from '../../messages/message.js'
import type { Replacement } from '../../session/compare-logs.js'
import { compareSessions, type Verdict } from '../../session/compare-sessions.js'
import type { MapDirectory } from '../../session/directory-patches.js'
import { endInOneTitle, isLater, lastRename } from '../../session/last-rename.js'
import type { Session } from '../../session/session.js'
import type { Draft, SessionOutcome } from './draft.js'
import type { LocalCopy } from './local-copy.js'
import { isWiderMode } from './permissions.js'

export interface Meeting {
  session: Session
  local: LocalCopy
  /** The session's folder here. */
  cwd: string | undefined
  mapInner: MapDirectory
  /** Otherwise the title here wins, if both copies were renamed. */
  latestTitleWins?: boolean
}

export interface Merge extends Pick<SessionOutcome, 'action' | 'fork'> {
  reason: Text
  /** Whether work stays that only the local copy has. */
  hasLocalWork?: boolean
  /** Whether the local copy gains work. */
  gainsWork?: boolean
  /** What the user should know, as clauses about the session. */
  notes?: Text[]
}

/** What a merge writes and takes away. */
type Changes = Pick<Verdict, 'replacements' | 'retitled' | 'outdated'>

const ACTIONS: Record<Verdict['outcome'], SessionOutcome['action']> = {
  same: 'keep',
  'local-ahead': 'keep',
  'incoming-ahead': 'advance',
  'incoming-damaged': 'keep',
  healed: 'heal',
  conflict: 'conflict',
}

/** On a conflict, nothing is planned. */
export async function mergeSession(draft: Draft, meeting: Meeting): Promise<Merge> {
  const { session, local, latestTitleWins } = meeting
  const verdict = await compareSessions(local.logs, session.logs)
  const { outcome, reason, localWork, incomingWork } = verdict
  if (outcome === 'conflict') return { action: 'conflict', reason, hasLocalWork: true }

  const { replacements, retitled, lostTitles } = verdict
  const isHealed = outcome === 'healed'
  // A title that lies past the damage is known only to the verdict.
  const mayRetitle =
    latestTitleWins && !isHealed && (replacements.length > 0 || retitled !== undefined || lostTitles.length > 0)
  const changes = mayRetitle ? await withLatestTitle(meeting, verdict) : verdict
  const notes: Text[] = mayRetitle ? [] : lostTitles.map((title) => msg('restore.title-lost', { title }))
  const action = ACTIONS[outcome]
  if (changes.replacements.length === 0 && !changes.retitled) {
    const unchanged = { notes, hasLocalWork: localWork }
    if (await moveIfGiven(draft, meeting)) return { action: 'move', reason: msg('restore.folder-given'), ...unchanged }
    await titleIfUntitled(draft, meeting, outcome)
    return { action: 'keep', reason, ...unchanged }
  }

  notes.push(...(await install(draft, meeting, changes, isHealed)))
  if (action === 'keep') return { action: 'advance', reason: msg('session.title-or-format'), hasLocalWork: localWork }
  return { action, reason, notes, hasLocalWork: localWork && !isHealed, gainsWork: incomingWork }
}

function changesFolder({ local, cwd }: Meeting): boolean {
  return local.place !== undefined && local.place.cwd !== cwd
}

/** Takes the local copy, as it is, to the folder that it has been given. False if it is there already. */
export async function moveIfGiven(draft: Draft, meeting: Meeting): Promise<boolean> {
  if (!changesFolder(meeting)) return false
  await install(draft, meeting, { replacements: [], outdated: [] }, false)
  return true
}

/** The copy that the user chose takes the local one's place. A higher generation that stayed would hide it. */
export async function replaceSession(draft: Draft, meeting: Meeting): Promise<Text[]> {
  const replacements: Replacement[] = []
  for (const log of meeting.session.logs) if (!(await log.facts()).fault) replacements.push({ log })
  const highest = Math.max(...replacements.map(({ log }) => log.version))
  const outdated = meeting.local.logs.filter(({ version }) => version > highest)
  return install(draft, meeting, { replacements, outdated }, true)
}

/** The local copy has been kept as a fork, so all of it makes way. */
export function yieldSession(draft: Draft, meeting: Meeting): Promise<Text[]> {
  const replacements = meeting.session.logs.map((log) => ({ log }))
  return install(draft, meeting, { replacements, outdated: meeting.local.logs }, false)
}

async function withLatestTitle({ session, local }: Meeting, verdict: Changes): Promise<Changes> {
  const replacements: Replacement[] = verdict.replacements.map(({ log }) => ({ log }))
  const changes = { replacements, outdated: verdict.outdated }
  const staying = local.logs.filter(hasHeader).filter((log) => !changes.outdated.includes(log))
  const top = [...staying, ...replacements.map(({ log }) => log)].sort(byVersion).at(-1)
  const copies = [...local.logs, ...session.logs]
  const latest = (await endInOneTitle(copies)) ? undefined : await lastRename(copies)
  if (!top || !latest || (await top.facts()).fault || !isLater(latest, await lastRename([top]))) return changes

  const retitled = { log: top, rename: latest.title, renamedAt: latest.time }
  if (staying.includes(top)) return { ...changes, retitled }
  return { ...changes, replacements: replacements.map((each) => (each.log === top ? retitled : each)) }
}

/** Returns what the user should know. */
async function install(draft: Draft, meeting: Meeting, changes: Changes, irreplaceable: boolean): Promise<Text[]> {
  const { session, local, cwd, mapInner } = meeting
  const { replacements, retitled, outdated } = changes
  const arriving = replacements.map(({ log }) => log)
  const written = retitled ? [...arriving, retitled.log] : arriving
  const goes = ({ version }: { version: number }): boolean =>
    [...written, ...outdated].some((log) => log.version === version)
  const kept = local.logs.filter(hasHeader).filter((log) => !goes(log))
  const moving = changesFolder(meeting) ? kept : []
  const staying = kept.filter((log) => !moving.includes(log))

  const all = [...kept, ...written].sort(byVersion)
  const isOfArrivingLog = ({ record }: CacheEntry): boolean => {
    const version = generationsOf(record, all)[0]?.header.version
    return arriving.some((log) => log.version === version)
  }
  const localEntries = draft.cacheOf(session.id)
  await draft.install({
    id: session.id,
    cwd,
    logs: [...replacements, ...moving.map((log) => ({ log }))],
    retitled,
    outgoing: [...local.logs.filter(goes), ...moving],
    staying,
    cache: [...session.cache.filter(isOfArrivingLog), ...localEntries.filter((entry) => !isOfArrivingLog(entry))],
    mapInner,
    irreplaceable: irreplaceable || undefined,
  })
  const top = arriving.at(-1)
  return top !== undefined && top === all.at(-1) ? permissionNotes(local, top) : []
}

async function permissionNotes(local: LocalCopy, top: Log): Promise<Text[]> {
  const before = (await local.logs.at(-1)?.facts())?.sandboxMode
  const after = (await top.facts()).sandboxMode
  if (!isWiderMode(before, after)) return []
  const mode = after === undefined ? msg('restore.default-permission') : msg('restore.permission', { mode: after })
  return [
    before === undefined ? msg('restore.resumes-with', { mode }) : msg('restore.resumes-with-more', { mode, before }),
  ]
}

/** A log that was copied by hand has no record. */
async function titleIfUntitled(draft: Draft, { session, local }: Meeting, outcome: Verdict['outcome']): Promise<void> {
  const header = local.logs.at(-1)?.header
  if (!header) return
  const fits = ({ record }: CacheEntry): boolean => identifies(record, header)
  if (draft.cacheOf(session.id, fits).some(fits)) return
  await draft.cache(session.id, local.logs.filter(hasHeader), outcome === 'same' ? session.cache : [])
}
