// What a restore does with a session that the target has already.
import { byVersion } from '../../dsh/layout.js'
import { hasHeader, type Log } from '../../dsh/log/log.js'
import { generationsOf, identifies } from '../../dsh/storage/cache-record.js'
import type { CacheEntry } from '../../dsh/storage/cache.js'
import { msg, type Text } from '../../messages/message.js'
import type { Replacement } from '../../session/compare-logs.js'
import { compareSessions, type Verdict } from '../../session/compare-sessions.js'
import type { MapDirectory } from '../../session/directory-patches.js'
import type { Session } from '../../session/session.js'
import type { Draft, SessionOutcome } from './draft.js'
import type { LocalCopy } from './local-copy.js'
import { isWiderMode } from './permissions.js'

export type OnConflict = 'keep' | 'replace'

export interface Meeting {
  session: Session
  local: LocalCopy
  /** The session's folder here. */
  cwd: string | undefined
  mapInner: MapDirectory
  onConflict: OnConflict
}

export interface Merge extends Pick<SessionOutcome, 'action'> {
  reason: Text
  /** Whether work stays that only the local copy has. */
  hasLocalWork: boolean
  /** What the user should know, as clauses about the session. */
  notes: Text[]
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

export async function mergeSession(draft: Draft, meeting: Meeting): Promise<Merge> {
  const { session, local, onConflict } = meeting
  const verdict = await compareSessions(local.logs, session.logs)
  const { outcome, reason } = verdict
  const notes: Text[] = verdict.lostTitles.map((title) => msg('restore.title-lost', { title }))
  const isForced = outcome === 'conflict' && onConflict === 'replace'
  const changes = isForced ? await forcedChanges(meeting) : verdict

  if (changes.replacements.length === 0 && !changes.retitled) {
    const hasLocalWork = verdict.localWork || outcome === 'conflict'
    const isMoved = changesFolder(meeting)
    if (isMoved) await install(draft, meeting, changes, false)
    else if (outcome !== 'conflict') await titleIfUntitled(draft, meeting, outcome)
    if (isMoved && outcome !== 'conflict')
      return { action: 'move', reason: msg('restore.folder-given'), notes, hasLocalWork }
    return { action: ACTIONS[outcome], reason, notes, hasLocalWork }
  }

  const staying = await install(draft, meeting, changes, isForced || outcome === 'healed')
  const top = changes.replacements.at(-1)
  const isTopReplaced = top && !changes.retitled && staying.every(({ header }) => header.version < top.log.version)
  if (isTopReplaced) notes.push(...(await permissionNotes(local, top.log)))
  const hasLocalWork = !isForced && outcome !== 'healed' && verdict.localWork
  return { action: isForced ? 'replace' : ACTIONS[outcome], reason, notes, hasLocalWork }
}

function changesFolder({ local, cwd }: Meeting): boolean {
  return local.place !== undefined && local.place.cwd !== cwd
}

/** A higher generation that stayed would hide the copy that the user chose. */
async function forcedChanges({ session, local }: Meeting): Promise<Changes> {
  const replacements: Replacement[] = []
  for (const log of session.logs) if (!(await log.facts()).fault) replacements.push({ log })
  const highest = Math.max(...replacements.map(({ log }) => log.version))
  return { replacements, outdated: local.logs.filter(({ version }) => version > highest) }
}

/** Returns the local generations whose events stay as they are. */
async function install(draft: Draft, meeting: Meeting, changes: Changes, irreplaceable: boolean): Promise<Log[]> {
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
  const localEntries = draft.target.state.cache.entriesOf(session.id)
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
  return kept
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
  if (draft.target.state.cache.entriesOf(session.id, fits).some(fits)) return
  await draft.cache(session.id, local.logs.filter(hasHeader), outcome === 'same' ? session.cache : [])
}
