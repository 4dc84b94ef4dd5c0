// Gives each branch of a session the subagents that it started.
import { type Header, parentOf } from '../../dsh/log/header.js'
import { hasHeader } from '../../dsh/log/log.js'
import { originalOf } from '../../session/branches.js'
import type { Replacement } from '../../session/compare-logs.js'
import { findMentions } from '../../session/mentions.js'
import type { Draft } from './draft.js'

/** A subagent belongs to the oldest branch whose log names it. So all machines agree, once they have the same logs. */
export async function adoptSubagents(draft: Draft): Promise<void> {
  const headers = draft.headers()
  const children = Map.groupBy(headers, parentOf)
  for (const [original, branches] of Map.groupBy(headers, originalOf)) {
    if (branches.every(({ id }) => id === original)) continue
    const subagents = branches.flatMap(({ id }) => children.get(id) ?? [])
    if (![...branches, ...subagents].some(({ id }) => draft.staged.has(id))) continue

    const unclaimed = new Map(subagents.map((header) => [header.id, header]))
    for (const { id: parent } of branches.sort(oldestFirst)) {
      const { logs = [] } = (await draft.copyOf(parent)) ?? {}
      for (const id of await findMentions(logs, [...unclaimed.keys()])) {
        if (unclaimed.get(id)?.parentSession !== parent) await adopt(draft, id, parent)
        unclaimed.delete(id)
      }
    }
  }
}

function oldestFirst(left: Header, right: Header): number {
  const isFork = (header: Header): number => Number(originalOf(header) !== header.id)
  return isFork(left) - isFork(right) || left.createdAt - right.createdAt || (left.id < right.id ? -1 : 1)
}

async function adopt(draft: Draft, id: string, parentSession: string): Promise<void> {
  const copy = await draft.copyOf(id)
  if (!copy?.place || copy.obstacle) return
  const outgoing = copy.logs.filter(hasHeader)
  const logs: Replacement[] = []
  for (const log of outgoing) logs.push({ log: await log.withHeader({ ...log.header, parentSession }) })
  const { cwd } = copy.place
  await draft.install({ id, cwd, logs, outgoing, cache: draft.cacheOf(id), mapInner: (folder) => folder })
}
