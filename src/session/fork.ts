// Makes a session of its own out of a log, as DSH's fork does. A log's events name its id, so no id can just be changed.
import type { Header } from '../dsh/log/header.js'
import type { Log } from '../dsh/log/log.js'
import { type NewEvent, rewriteLog } from './rewrite.js'

/** From this format on, an event marks where the inherited part ends. Before it, the header says so. */
const SEED_EVENT_VERSION = 2

export interface Fork {
  /** `session-` and a UUID. */
  id: string
  /** Also the time of the events that are appended. */
  createdAt: number
  /** The default is the title that it inherits. */
  title?: string
  /** The session that it says it came from. The default is the log's own. */
  parent?: string
  /** Events of its own, to follow the inherited ones. */
  events?: NewEvent[]
}

function forkHeader(source: Header, { id, createdAt, parent = source.id }: Fork, inherited: number): Header {
  const { type, version, cwd, agentPreset } = source
  const seed = version < SEED_EVENT_VERSION ? { seedLength: inherited } : { isSeeded: true }
  const header = { type, version, id, createdAt, cwd, parentSession: parent, ...seed, delegationDepth: 0, agentPreset }
  return header
}

/**
 * A fork that inherits every event, with the log's frames as they are. The log must be undamaged, and of a format that
 * we know. If it ends inside a turn, DSH closes that turn when it opens the fork, as it does after a crash.
 */
export async function forkLog(log: Log, fork: Fork): Promise<Log> {
  const { createdAt: time, title, events = [] } = fork
  const { lastSeq } = await log.facts()
  const header = forkHeader(log.header, fork, lastSeq + 1)
  const data = log.version < SEED_EVENT_VERSION ? {} : { inherited: true }
  return rewriteLog(await log.withHeader(header), {
    cwd: header.cwd,
    events: [{ type: 'session/end-seed', time, data }, ...events],
    rename: title,
    renamedAt: time,
  })
}
