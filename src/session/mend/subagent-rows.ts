// When 0.2 upgrades a parent, it writes a row for each subagent. The row of one that it could not read says "unknown",
// and that subagent stays hidden even after its own log is mended.
import type { Log } from '../../dsh/log/log.js'
import type { Event } from '../../dsh/log/rows.js'
import { type Events, rewriteEvents } from './rewrite-events.js'

const ROW = 'subagent/catalog'

function isUnknownRow({ type, data }: Event): boolean {
  return type === ROW && data?.mode === 'unknown'
}

/** What the row of a subagent should say, if its log tells. A forked one starts with its parent's events. */
async function rowOf(subagent: Log): Promise<object | undefined> {
  const { id: childId, createdAt: childCreatedAt, seedLength = 0 } = subagent.header
  for await (const { seq = 0, data: { mode, label } = {} } of subagent.events(
    (type) => type === 'subagent/descriptor',
  )) {
    if (seq < seedLength) continue
    const isLabelled = typeof label === 'string'
    const isKnown = mode === 'one-shot' || (mode === 'continuable' && isLabelled)
    return isKnown ? { version: 0, childId, childCreatedAt, mode, ...(isLabelled && { label }) } : undefined
  }
  return undefined
}

/** The parent with those rows filled in, and the ids of their subagents. Undefined if there is nothing to fill in. */
export async function fillSubagentRows(
  parent: Log,
  subagents: Log[],
): Promise<{ log: Log; ids: string[] } | undefined> {
  const oldOnes = subagents.filter(({ version }) => version === 0)
  if (parent.version !== 4 || oldOnes.length === 0) return undefined
  const rows = new Map<unknown, object>()
  for await (const event of parent.events((type) => type === ROW)) {
    const subagent = oldOnes.find(({ header }) => isUnknownRow(event) && header.id === event.data?.childId)
    const row = subagent && (await rowOf(subagent))
    if (row) rows.set(subagent.header.id, row)
  }
  if (rows.size === 0) return undefined

  async function* fill(events: Events): Events {
    for await (const event of events) {
      const row = isUnknownRow(event) ? rows.get(event.data?.childId) : undefined
      yield row ? { ...event, data: { ...row } } : event
    }
  }
  const log = await rewriteEvents(parent, fill)
  return log && { log, ids: [...rows.keys()].map(String) }
}
