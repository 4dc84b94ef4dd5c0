// Two copies of a session that both went on. Every machine must reach the same result alone, from copies of any age, so
// it depends only on the first event that each branch has to itself.
import { createHash } from 'node:crypto'
import { NEWEST_KNOWN_VERSION } from '../dsh/layout.js'
import type { Header } from '../dsh/log/header.js'
import { meaningOf } from '../dsh/log/housekeeping.js'
import type { Log } from '../dsh/log/log.js'
import { endsInTurn, readWorkMarks } from '../dsh/log/work-marks.js'
import { keyBy } from '../system/collections.js'
import { formatTime, MAX_TIME } from '../system/dates.js'
import { forkLog } from './fork.js'
import { findMentions } from './mentions.js'
import type { NewEvent } from './rewrite.js'
import { Session } from './session.js'

/** What a branch does first where the two part. Of two branches, the one that is earlier in this list keeps the id. */
const FIRST_MOVES = ['ends-the-turn', 'goes-on-in-the-turn', 'starts-a-turn', 'has-no-turn'] as const
const BRANCH_SUFFIX = / ?\([^()]*, \d{4}-\d\d-\d\d\)$/

export interface Branch {
  session: Session
  /** The machine that this copy was found on. */
  host: string
}

/** A branch, and how it begins. */
export interface PartedBranch extends Branch {
  move: (typeof FIRST_MOVES)[number]
  time: number
  /** Tells it from every other branch of the session. */
  key: string
}

export interface Parting {
  keepsId: PartedBranch
  forks: PartedBranch
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex')
}

/** A fork's id ends in this, which tells it from a fork that the user made. */
function tagOf(original: string): string {
  return sha256(original).slice(0, 12)
}

export function isForkOf(original: string): (id: string) => boolean {
  const ending = `-${tagOf(original)}`
  return (id) => id.endsWith(ending)
}

/** The session that this is a branch of, or else its own id. */
export function originalOf({ id, parentSession }: Header): string {
  return parentSession !== undefined && isForkOf(parentSession)(id) ? parentSession : id
}

function forkIdOf(original: string, key: string): string {
  const hex = sha256(`${original}\n${key}`)
  return `session-${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${tagOf(original)}`
}

async function canFork({ logs }: Session): Promise<boolean> {
  for (const log of logs) if (log.version > NEWEST_KNOWN_VERSION || (await log.facts()).fault) return false
  return true
}

/** For a branch that no turn of its own can name. */
async function summaryOfWork({ logs }: Session): Promise<{ time: number; key: string }> {
  const hash = createHash('sha256')
  let time = 0
  for (const log of logs) {
    for await (const event of log.events()) {
      const { kind } = meaningOf(event, log.version)
      if (kind === 'housekeeping' || kind === 'rename') continue
      hash.update(JSON.stringify(event))
      time = event.time ?? time
    }
  }
  return { time, key: hash.digest('hex') }
}

async function partedAt(branch: Branch, turns: string[], shared: number): Promise<PartedBranch> {
  const key = turns[shared]
  if (key !== undefined) {
    const [type, time] = key.split(' ')
    return { ...branch, move: type === 'turn/end' ? 'ends-the-turn' : 'starts-a-turn', time: Number(time) || 0, key }
  }
  return {
    ...branch,
    move: endsInTurn(turns) ? 'goes-on-in-the-turn' : 'has-no-turn',
    ...(await summaryOfWork(branch.session)),
  }
}

function compareBranches(left: PartedBranch, right: PartedBranch): number {
  const byMove = FIRST_MOVES.indexOf(left.move) - FIRST_MOVES.indexOf(right.move)
  return byMove || left.time - right.time || (left.key < right.key ? -1 : 1)
}

/** The branch that began first keeps the id. Undefined if either is damaged, or of a format that we do not know. */
export async function partBranches(left: Branch, right: Branch): Promise<Parting | undefined> {
  if (!(await canFork(left.session)) || !(await canFork(right.session))) return undefined
  const { turns: leftTurns } = await readWorkMarks(left.session.top)
  const { turns: rightTurns } = await readWorkMarks(right.session.top)
  const firstOwn = leftTurns.findIndex((mark, at) => mark !== rightTurns[at])
  const shared = firstOwn < 0 ? leftTurns.length : firstOwn
  const one = await partedAt(left, leftTurns, shared)
  const other = await partedAt(right, rightTurns, shared)
  if (one.key === other.key) return undefined
  return compareBranches(one, other) < 0 ? { keepsId: one, forks: other } : { keepsId: other, forks: one }
}

/** DSH lists no subagent that a fork merely inherits, so the branch's own are entered again. */
async function subagentRows(log: Log, other: Session, time: number): Promise<NewEvent[]> {
  const rows: Record<string, unknown>[] = []
  for await (const { data } of log.events((type) => type === 'subagent/catalog')) if (data) rows.push(data)
  const byChild = keyBy(rows, ({ childId }) => String(childId))
  for (const shared of await findMentions(other.logs, [...byChild.keys()])) byChild.delete(shared)
  return [...byChild.values()].map((data) => ({ type: 'subagent/catalog', time, data }))
}

/** The branch that does not keep the id, as a session that is titled with its machine and its first day. */
export async function forkBranch({ keepsId, forks }: Parting): Promise<Session> {
  const { session, host, key } = forks
  const parent = originalOf(session.header)
  const createdAt = Math.min(MAX_TIME, Math.max(0, Math.round(forks.time)))
  const inherited = (await session.top.facts()).title?.text ?? session.title ?? ''
  const name = parent === session.id ? inherited : inherited.replace(BRANCH_SUFFIX, '')
  const title = `${name} (${host}, ${formatTime(createdAt).slice(0, 10)})`.trim()
  const logs: Log[] = []
  for (const log of session.logs) {
    const events = await subagentRows(log, keepsId.session, createdAt)
    const fork = await forkLog(log, { id: forkIdOf(parent, key), createdAt, title, parent, events })
    await fork.facts()
    logs.push(fork)
  }
  return new Session({ logs, modifiedAt: session.modifiedAt, readCache: () => [] })
}
