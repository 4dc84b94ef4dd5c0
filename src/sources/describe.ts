import type { AttachmentRef } from '../dsh/attachments.js'
import { numberIn, titleIn } from '../dsh/storage/cache-record.js'
import { parentOf } from '../dsh/log/header.js'
import { flatten, keyBy, sum } from '../system/collections.js'
import { headerOf, type SessionEntry, workspacesBySession } from './catalog.js'
import type { Source } from './source.js'

export interface SessionInfo {
  id: string
  title: string | null
  cwd: string | null
  /** The title of the workspace that lists it. */
  workspace: string | null
  /** Set for a subagent. */
  parent: string | null
  mark: 'archived' | 'pinned' | null
  /** Milliseconds since 1970: the last prompt or, if none is known, the last write. */
  lastUsed: number
  turns: number | null
  /** Bytes of all its generations. */
  size: number
  /** Its log format versions, lowest first. */
  generations: number[]
}

export type Described = Pick<Source, 'catalog' | 'factsOf'>

export function titleOf(source: Described, { logs, cache }: SessionEntry): string | null {
  return source.factsOf(logs.at(-1)!.file)?.title?.text ?? titleIn(cache[0]?.record) ?? null
}

export function lastUseOf({ cache, modifiedAt }: SessionEntry): number {
  return numberIn(cache[0]?.record, 'sessionListMetadata', 'lastPromptAt') ?? modifiedAt
}

/** Each attachment that the sessions refer to, once a session. */
export function attachmentUses(source: Described): { session: string; ref: AttachmentRef }[] {
  return flatten(source.catalog.sessions, ({ id, logs }) => {
    const refs = flatten(logs, ({ file }) => source.factsOf(file)?.attachments ?? [])
    const distinct = refs.length > 1 ? [...keyBy(refs, ({ sha256, name }) => `${sha256}/${name}`).values()] : refs
    return distinct.map((ref) => ({ session: id, ref }))
  })
}

/** Most recently used first. */
export function describeSessions(source: Described): SessionInfo[] {
  const workspaces = workspacesBySession(source.catalog)
  const describe = (session: SessionEntry): SessionInfo => {
    const { id, logs, cache } = session
    return {
      id,
      title: titleOf(source, session),
      cwd: headerOf(session).cwd ?? null,
      workspace: workspaces.get(id)?.title ?? null,
      parent: parentOf(headerOf(session)) ?? null,
      mark: session.mark ?? null,
      lastUsed: lastUseOf(session),
      turns: source.factsOf(logs.at(-1)!.file)?.turns ?? numberIn(cache[0]?.record, 'sessionStats', 'turns') ?? null,
      size: sum(logs, ({ size }) => size),
      generations: logs.map(({ header }) => header.version),
    }
  }
  return source.catalog.sessions.map(describe).sort((a, b) => b.lastUsed - a.lastUsed)
}
