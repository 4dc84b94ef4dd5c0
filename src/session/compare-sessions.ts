// Decides between two copies of a session, over all their generations.
import { type AnyLog, hasHeader, type Log } from '../dsh/log/log.js'
import { unique } from '../system/collections.js'
import { count } from '../system/words.js'
import type { LogComparison, Replacement } from './compare-logs.js'
import { type Generation, Generations } from './generations.js'
import { mergeTitles, type TitleMerge } from './merge-titles.js'

export interface Verdict {
  /** `same` also covers copies that differ in housekeeping only. */
  outcome: 'same' | 'local-ahead' | 'incoming-ahead' | 'incoming-damaged' | 'healed' | 'conflict'
  /** A clause about the session, with "here" for the local copy. */
  reason: string
  localWork: boolean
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
  const unchanged = { localWork, replacements: [], outdated: [], lostTitles: [] }
  const conflict = (reason: string): Verdict => ({ ...unchanged, outcome: 'conflict', reason })

  const clash = all.findLast((each) => each.localWork && each.incomingWork)
  if (clash) return conflict(describeClash(clash))
  if (localWork && incomingWork) return conflict('each copy has work that the other lacks, in different generations')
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
  if (generations.some((each) => each.localDamaged))
    return { outcome: 'healed', reason: 'the copy here is damaged and the other is whole' }
  if (generations.some((each) => each.incomingWork))
    return { outcome: 'incoming-ahead', reason: 'the other copy has newer work' }
  if (isChanged) return { outcome: 'incoming-ahead', reason: 'the other copy has a new title or another generation' }
  if (generations.some((each) => each.incomingDamaged))
    return { outcome: 'incoming-damaged', reason: 'the other copy is damaged' }
  if (generations.some((each) => each.localWork))
    return { outcome: 'local-ahead', reason: 'the copy here has newer work' }
  return { outcome: 'same', reason: 'the copies hold the same work' }
}

function describeClash({ localDamaged, parting }: LogComparison): string {
  if (localDamaged) return 'the copy here is damaged, and has later frames that do not continue the other copy'
  const { seq, localTurns, incomingTurns } = parting!
  return `the copies part at event ${seq}, with ${count(localTurns, 'new turn')} here and ${incomingTurns} in the other`
}

function describeHiding(generations: Generation[]): string {
  const { log, local } = generations.at(-1)!
  return local
    ? `the v${log.version} log here would hide newer work in the other copy's older format`
    : `the other copy's v${log.version} log would hide newer work in an older format here`
}
