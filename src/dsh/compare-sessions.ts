// Decides between two copies of a session, over all their generations.
import { memoize } from '../system/collections.js'
import { count } from '../system/words.js'
import { compareLogs, type LogComparison, type Replacement } from './compare-logs.js'
import type { LogFacts } from './facts.js'
import { type LogCopy, readBodyFacts } from './log-copy.js'
import { parseEvent } from './rows.js'
import { isInterruptedEnd } from './tail.js'

export interface Verdict {
  /** `same` also covers copies that differ in housekeeping only. */
  outcome: 'same' | 'local-ahead' | 'incoming-ahead' | 'incoming-damaged' | 'healed' | 'conflict'
  /** A clause about the session, with "here" for the local copy. */
  reason: string
  /** Empty on a conflict. */
  replacements: Replacement[]
}

export interface TurnMarks {
  facts: LogFacts
  /** When each turn started and, unless it was interrupted, ended. A migration changes every byte but keeps these. */
  marks: string[]
}

export async function readTurnMarks(log: LogCopy): Promise<TurnMarks> {
  const marks: string[] = []
  const facts = await readBodyFacts(log, {
    onRow: ({ type }, line) => {
      const event = type === 'turn/start' || type === 'turn/end' ? parseEvent(line) : undefined
      if (event && !isInterruptedEnd(event)) marks.push(`${type} ${event.time}`)
    },
  })
  return { facts, marks }
}

export function holdsTurnsOf(holder: TurnMarks, other: TurnMarks): boolean {
  return other.marks.every((mark, at) => holder.marks[at] === mark)
}

/** Both lists are ordered lowest generation first. */
export async function compareSessions(local: LogCopy[], incoming: LogCopy[]): Promise<Verdict> {
  const comparisons: LogComparison[] = []
  for (const theirs of incoming) {
    const ours = local.find(({ version }) => version === theirs.version)
    if (ours) comparisons.push(await compareLogs(ours, theirs))
  }
  const shared = {
    localWork: comparisons.some((each) => each.localWork),
    incomingWork: comparisons.some((each) => each.incomingWork),
  }
  const unshared = await compareUnshared(local, incoming)
  const localWork = shared.localWork || unshared.localWork
  const incomingWork = shared.incomingWork || unshared.incomingWork

  const conflict = (reason: string): Verdict => ({ outcome: 'conflict', reason, replacements: [] })
  const clash = comparisons.findLast((each) => each.localWork && each.incomingWork)
  if (clash) return conflict(describeClash(clash))
  if (localWork && incomingWork) return conflict('each copy has turns that the other lacks, in different generations')
  const hiddenHere = `the v${local.at(-1)!.version} log here would hide newer turns in the other copy's older format`
  if (incomingWork && unshared.top === 'local') return conflict(hiddenHere)
  if (localWork && unshared.top === 'incoming')
    return conflict(`the other copy's v${incoming.at(-1)!.version} log would hide newer turns in an older format here`)

  const replacements = [...comparisons.flatMap((each) => each.replacement ?? []), ...unshared.additions]
  const top = local.at(-1)!
  if (
    shared.incomingWork &&
    replacements.every(({ log }) => log.version < top.version) &&
    !(await showsTurns(top, replacements))
  )
    return conflict(hiddenHere)
  await keepRename(comparisons.at(-1)?.localRename, incoming, unshared)
  const verdict = (outcome: Verdict['outcome'], reason: string): Verdict => ({ outcome, reason, replacements })
  if (comparisons.some((each) => each.localDamaged))
    return verdict('healed', 'the copy here is damaged and the other is whole')
  if (incomingWork) return verdict('incoming-ahead', 'the other copy has newer work')
  if (replacements.length > 0) return verdict('incoming-ahead', 'the other copy has a new title or another generation')
  if (comparisons.some((each) => each.incomingDamaged)) return verdict('incoming-damaged', 'the other copy is damaged')
  return localWork
    ? verdict('local-ahead', 'the copy here has newer work')
    : verdict('same', 'the copies hold the same work')
}

async function showsTurns(top: LogCopy, lower: Replacement[]): Promise<boolean> {
  const shown = await readTurnMarks(top)
  for (const { log } of lower) if (!holdsTurnsOf(shown, await readTurnMarks(log))) return false
  return true
}

/** A higher generation that arrives would hide a rename made here, unless it was renamed after its migration. */
async function keepRename(
  rename: string | undefined,
  incoming: LogCopy[],
  { top, additions }: Unshared,
): Promise<void> {
  const added = additions.at(-1)
  if (rename === undefined || top !== 'incoming' || !added) return
  if (added.facts.title?.text === (await readBodyFacts(incoming.at(-2)!)).title?.text) added.rename = rename
}

function describeClash({ localDamaged, parting }: LogComparison): string {
  if (localDamaged) return 'the copy here is damaged, and has later frames that do not continue the other copy'
  const { seq, localTurns, incomingTurns } = parting!
  return `the copies part at event ${seq}, with ${count(localTurns, 'new turn')} here and ${incomingTurns} in the other`
}

interface Unshared {
  localWork: boolean
  incomingWork: boolean
  /** The side whose highest generation, which DSH would read, the other lacks. */
  top?: 'local' | 'incoming'
  additions: Replacement[]
}

/** Generations that one side lacks are compared by their turns with the other side's highest. */
async function compareUnshared(local: LogCopy[], incoming: LogCopy[]): Promise<Unshared> {
  const lackedBy = (side: LogCopy[]) => (log: LogCopy) => !side.some(({ version }) => version === log.version)
  const result: Unshared = { localWork: false, incomingWork: false, additions: [] }
  const [localTop, incomingTop] = [local.at(-1)!, incoming.at(-1)!]
  const marks = memoize(readTurnMarks)

  for (const log of local.filter(lackedBy(incoming))) {
    if (!log.header) continue
    result.localWork ||= !holdsTurnsOf(await marks(incomingTop), await marks(log))
    if (log.version > incomingTop.version) result.top = 'local'
  }
  for (const log of incoming.filter(lackedBy(local))) {
    const { facts } = await marks(log)
    if (facts.fault) continue
    result.incomingWork ||= !holdsTurnsOf(await marks(localTop), await marks(log))
    if (log.version > localTop.version) result.top = 'incoming'
    result.additions.push({ log, facts })
  }
  return result
}
