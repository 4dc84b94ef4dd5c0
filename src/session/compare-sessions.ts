// Decides between two copies of a session, over all their generations.
import { type AnyLog, hasHeader, type Log } from '../dsh/log/log.js'
import { msg, type Text } from '../messages/message.js'
import { unique } from '../system/collections.js'
import type { LogComparison, Replacement } from './compare-logs.js'
import { type Generation, Generations } from './generations.js'
import { mergeTitles, type TitleMerge } from './merge-titles.js'

export interface Verdict {
  /** `same` also covers copies that differ in housekeeping only. */
  outcome: 'same' | 'local-ahead' | 'incoming-ahead' | 'incoming-damaged' | 'healed' | 'conflict'
  /** A clause about the session, with "here" for the local copy. */
  reason: Text
  localWork: boolean
  incomingWork: boolean
  /** Empty on a conflict. */
  replacements: Replacement[]
  /** The highest local generation, if it stays and gains the other copy's title. */
  retitled?: Replacement
  /** Local generations that hold no work of their own, and would hide the work that arrives. */
  outdated: AnyLog[]
  /** Titles that the user gave one copy, and that lose to the other's. */
  lostTitles: string[]
}

type Outcome = Pick<Verdict, 'outcome' | 'reason'>

/** Both lists are ordered lowest generation first. */
export async function compareSessions(local: AnyLog[], incoming: Log[]): Promise<Verdict> {
  const generations = await Generations.compare(local, incoming)
  const { all } = generations
  const localWork = all.some((each) => each.localWork)
  const incomingWork = all.some((each) => each.incomingWork)
  const unchanged = { localWork, incomingWork, replacements: [], outdated: [], lostTitles: [] }
  const conflict = (reason: Text): Verdict => ({ ...unchanged, outcome: 'conflict', reason })

  const clash = all.findLast((each) => each.localWork && each.incomingWork)
  if (clash) return conflict(describeClash(clash))
  if (localWork && incomingWork) return conflict(msg('session.work-in-different-formats'))
  const kept = await generations.visible()
  const top = kept?.at(-1)
  if (!kept || !top) return conflict(describeHiding(all))

  const shownBefore = [...local.slice(-1), ...incoming.slice(-1)]
  const { rename, lost } = await titleOf(top, [...shownBefore, ...arrivingLogs(kept)], generations)
  const replacements = kept.flatMap(({ replacement }) => {
    if (!replacement) return []
    return replacement === top.replacement ? { ...replacement, rename } : replacement
  })
  let retitled: Replacement | undefined
  if (!top.replacement && rename !== undefined) {
    const { facts } = await generations.marksOf(top.log)
    if (facts.fault || !hasHeader(top.log)) lost.push(rename)
    else retitled = { log: top.log, rename }
  }
  const outdated = all.slice(kept.length).flatMap((each) => each.local ?? [])
  const outcome = outcomeOf(all, replacements.length > 0 || retitled !== undefined)
  return { ...unchanged, ...outcome, replacements, retitled, outdated, lostTitles: unique(lost) }
}

function arrivingLogs(generations: Generation[]): AnyLog[] {
  return generations.flatMap(({ replacement }) => replacement?.log ?? [])
}

/** The highest generation takes a title from its twin, and then from the logs of other generations. */
async function titleOf(top: Generation, logs: AnyLog[], { marksOf }: Generations): Promise<TitleMerge> {
  const fromTwin = top.replacement?.rename ?? top.incomingRename
  const lostToTwin = top.lostTitle === undefined ? [] : [top.lostTitle]
  const others: string[][] = []
  for (const log of unique(logs)) if (log.version !== top.log.version) others.push((await marksOf(log)).renames)
  if (others.length === 0) return { rename: fromTwin, lost: lostToTwin }

  const { renames } = await marksOf(top.log)
  const { rename, lost } = mergeTitles(fromTwin === undefined ? renames : [...renames, fromTwin], others)
  return { rename: rename ?? fromTwin, lost: [...lostToTwin, ...lost] }
}

function outcomeOf(generations: Generation[], isChanged: boolean): Outcome {
  if (generations.some((each) => each.localDamaged)) return { outcome: 'healed', reason: msg('session.damaged-here') }
  if (generations.some((each) => each.incomingWork))
    return { outcome: 'incoming-ahead', reason: msg('session.newer-there') }
  if (isChanged) return { outcome: 'incoming-ahead', reason: msg('session.title-or-format') }
  if (generations.some((each) => each.incomingDamaged))
    return { outcome: 'incoming-damaged', reason: msg('session.damaged-there') }
  if (generations.some((each) => each.localWork)) return { outcome: 'local-ahead', reason: msg('session.newer-here') }
  return { outcome: 'same', reason: msg('session.same') }
}

function describeClash({ localDamaged, parting }: LogComparison): Text {
  if (localDamaged) return msg('session.damaged-and-different')
  const { localTurns, incomingTurns } = parting!
  return msg('session.diverged', { here: localTurns, there: incomingTurns })
}

function describeHiding(generations: Generation[]): Text {
  const { log, local } = generations.at(-1)!
  return local
    ? msg('session.hidden-by-here', { version: log.version })
    : msg('session.hidden-by-there', { version: log.version })
}
