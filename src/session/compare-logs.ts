// Compares two copies of one generation.
import { isSeqBreak, isTorn, shiftedFacts } from '../dsh/log/facts.js'
import { type AnyLog, hasHeader, type Log } from '../dsh/log/log.js'
import { hasWork, readTail, type Tail } from '../dsh/log/tail.js'
import { holdsTurnsOf, readWorkMarks } from '../dsh/log/work-marks.js'
import { commonLength } from '../system/chunks.js'
import { alignBody, heal } from './heal.js'
import { refusalIn } from './mend/mend-log.js'
import { dshMendedFor, normalFormOf } from './mend/normal-form.js'
import { dropOverlap } from './mend/overlap.js'
import { sharedText } from './shared-text.js'

/** A log to put in place of the local one. */
export interface Replacement {
  log: Log
  /** A title that only the other copy had, to append. */
  rename?: string
  /** When that title was given. The default is now. */
  renamedAt?: number
}

export interface LogComparison {
  localWork: boolean
  incomingWork: boolean
  localDamaged?: boolean
  incomingDamaged?: boolean
  /** A title that only the local copy was given. */
  localRename?: string
  /** A title that only the incoming copy was given, if that copy is not taken. */
  incomingRename?: string
  /** Where each copy was given another title: that of the copy that loses. */
  lostTitle?: string
  /** What should replace the local copy, unless there is a conflict. */
  replacement?: Replacement
  /** The first `seq` that the copies do not share, and how many turns each starts from there on. */
  parting?: { seq: number; localTurns: number; incomingTurns: number }
}

const NO_DIFFERENCE: LogComparison = { localWork: false, incomingWork: false }

function bodySizeOf({ size, headerBytes }: AnyLog): number {
  return size - headerBytes
}

async function startsWithBodyOf(log: AnyLog, start: AnyLog): Promise<boolean> {
  const length = bodySizeOf(start)
  if (log.compressed !== start.compressed || bodySizeOf(log) < length) return false
  return (await commonLength(start.body(), log.body())) === length
}

async function hasSameBody(left: AnyLog, right: AnyLog): Promise<boolean> {
  return bodySizeOf(left) === bodySizeOf(right) && startsWithBodyOf(left, right)
}

/** Usually one copy is the other with more frames. What they share is then decoded once, not four times. */
async function tailsIfGrown(earlier: AnyLog, later: AnyLog): Promise<[Tail, Tail] | undefined> {
  if (!(await startsWithBodyOf(later, earlier))) return undefined
  const empty = await readTail(earlier, () => false)
  if (empty.facts.fault || isTorn(empty.facts)) return undefined
  const facts = shiftedFacts(empty.facts, later.headerBytes - earlier.headerBytes)
  return [empty, await readTail(later, () => true, { ...empty, facts })]
}

/** By text rather than by frame, because DSH rewrites the lines of a torn frame into a new one. */
async function tailsOf(local: AnyLog, incoming: AnyLog): Promise<[Tail, Tail]> {
  const grownThere = await tailsIfGrown(local, incoming)
  if (grownThere) return grownThere
  const grownHere = await tailsIfGrown(incoming, local)
  if (grownHere) return [grownHere[1], grownHere[0]]

  const [inLocal, inIncoming] = await sharedText(local.text(), incoming.text())
  const tailOf = (log: AnyLog, shared: number): Promise<Tail> => readTail(log, (_, line) => line.position >= shared)
  return [await tailOf(local, inLocal), await tailOf(incoming, inIncoming)]
}

/** A damaged incoming copy never wins. */
export async function compareLogs(found: AnyLog, incoming: Log): Promise<LogComparison> {
  if (found.header && (await hasSameBody(found, incoming))) return NO_DIFFERENCE
  const local = found.header ? found : await alignBody(found, incoming)
  const [ours, theirs] = await tailsOf(local, incoming)
  if (theirs.facts.fault) return { ...NO_DIFFERENCE, incomingDamaged: true }
  const { fault } = ours.facts
  if (hasHeader(local) && !fault) {
    const comparison = weigh(ours, theirs, incoming)
    return (isConflict(comparison) && (await compareAsMended(local, incoming))) || comparison
  }

  const unlapped = hasHeader(local) && fault && isSeqBreak(fault) ? await dropOverlap(local) : undefined
  const healed = unlapped ?? (await heal(local, incoming, await hasWorkBeforeFault(local, ours, incoming)))
  if (!healed) return { ...weigh(ours, theirs, incoming), localWork: true, incomingWork: true, localDamaged: true }
  const [mended, others] = await tailsOf(healed, incoming)
  const comparison = weigh(mended, others, incoming)
  return { replacement: { log: healed }, ...comparison, localDamaged: true }
}

function isConflict({ localWork, incomingWork }: LogComparison): boolean {
  return localWork && incomingWork
}

/** Undefined unless the copies are one history, of which one was mended. Of equal copies, the one that opens wins. */
async function compareAsMended(local: Log, incoming: Log): Promise<LogComparison | undefined> {
  const [here, there] = [await readWorkMarks(local), await readWorkMarks(incoming)]
  if (!holdsTurnsOf(here, there) && !holdsTurnsOf(there, here)) return undefined
  const [ours, theirs] = [await normalFormOf(local), await normalFormOf(incoming)]
  if (!ours || !theirs) return undefined
  const comparison = weigh(...(await tailsOf(ours, theirs)), incoming)
  if (isConflict(comparison)) return undefined
  if (comparison.localWork || comparison.replacement) return comparison
  const options = { dsh: dshMendedFor(local) }
  if (!(await refusalIn(local, options)) || (await refusalIn(incoming, options))) return comparison
  return { ...comparison, replacement: { log: incoming, rename: comparison.localRename } }
}

async function hasWorkBeforeFault(local: AnyLog, { facts }: Tail, incoming: AnyLog): Promise<boolean> {
  const [ours, theirs] = await tailsOf(local.start(facts.fault?.offset ?? local.size), incoming)
  return hasWork(ours, theirs)
}

/** The title that a tail gives, unless the other copy has that title too. */
function ownRename(tail: Tail, other: Tail): string | undefined {
  return tail.rename === other.facts.title?.text ? undefined : tail.rename
}

function weigh(ours: Tail, theirs: Tail, incoming: Log): LogComparison {
  const localWork = hasWork(ours, theirs)
  const incomingWork = hasWork(theirs, ours)
  const isRenamedHere = ours.rename !== undefined
  const isRenamedThere = theirs.rename !== undefined
  const takesIncoming = incomingWork || (isRenamedThere && !isRenamedHere && !localWork)
  const losingTitle = takesIncoming ? ownRename(ours, theirs) : ownRename(theirs, ours)
  const comparison: LogComparison = {
    localWork,
    incomingWork,
    localRename: isRenamedThere ? undefined : ownRename(ours, theirs),
    incomingRename: isRenamedHere || takesIncoming ? undefined : ownRename(theirs, ours),
    lostTitle: isRenamedHere && isRenamedThere ? losingTitle : undefined,
    parting: { seq: theirs.firstSeq ?? theirs.facts.lastSeq + 1, localTurns: ours.turns, incomingTurns: theirs.turns },
  }
  if (!takesIncoming) return comparison
  return { ...comparison, replacement: { log: incoming, rename: comparison.localRename } }
}
