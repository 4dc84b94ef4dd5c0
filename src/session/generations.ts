// The generations that a session would have after a merge. DSH reads only the highest.
import { NEWEST_KNOWN_VERSION } from '../dsh/layout.js'
import type { AnyLog, Log } from '../dsh/log/log.js'
import { holdsWorkOf, readWorkMarks } from '../dsh/log/work-marks.js'
import { memoize, unique } from '../system/collections.js'
import { compareLogs, type LogComparison } from './compare-logs.js'

export interface Generation extends LogComparison {
  /** The copy that wins. */
  log: AnyLog
  local?: AnyLog
}

export class Generations {
  readonly marksOf = memoize(readWorkMarks)
  /** Lowest first. */
  readonly all: Generation[] = []

  private constructor() {}

  /** A generation that both sides have is compared with its twin, and any other with all that the other side has. */
  static async compare(local: AnyLog[], incoming: Log[]): Promise<Generations> {
    const generations = new Generations()
    const versions = unique([...local, ...incoming].map(({ version }) => version))
    for (const version of versions.sort((a, b) => a - b)) {
      const generation = await generations.#compareVersion(version, local, incoming)
      if (generation) generations.all.push(generation)
    }
    return generations
  }

  /**
   * The generations to keep, so that the highest hides no work that arrives or that shows here now. One that is only a
   * migration of the others makes way, since DSH migrates again. Undefined if one with work of its own is in the way.
   */
  async visible(): Promise<Generation[] | undefined> {
    const shownHere = this.all.findLast(({ local }) => local)
    const mustShow = this.all.filter((each) => each === shownHere || each.localWork || each.incomingWork)
    const isWorkArriving = this.all.some(({ incomingWork }) => incomingWork)

    for (const [index, top] of [...this.all.entries()].reverse()) {
      const lower = this.all.slice(0, index)
      const isAsBefore = top.local !== undefined && !isWorkArriving
      const beneath = lower.filter((each) => mustShow.includes(each))
      if (isAsBefore || (await this.#showsAll(top, beneath))) return [...lower, top]
      if (!(await this.#isMigrationOf(top, lower))) break
    }
    return undefined
  }

  async #compareVersion(version: number, local: AnyLog[], incoming: Log[]): Promise<Generation | undefined> {
    const ours = local.find((log) => log.version === version)
    const theirs = incoming.find((log) => log.version === version)
    if (ours && theirs) {
      const comparison = await compareLogs(ours, theirs)
      return { ...comparison, log: comparison.replacement?.log ?? ours, local: ours }
    }
    if (ours) {
      const localWork = ours.header !== undefined && !(await this.#isHeldBy(incoming, ours))
      return { log: ours, local: ours, localWork, incomingWork: false }
    }
    if (!theirs) return undefined
    const { facts } = await this.marksOf(theirs)
    if (facts.fault) return undefined
    const incomingWork = !(await this.#isHeldBy(local, theirs))
    return { log: theirs, replacement: { log: theirs }, localWork: false, incomingWork }
  }

  async #isHeldBy(holders: AnyLog[], log: AnyLog): Promise<boolean> {
    for (const holder of holders.toReversed())
      if (holdsWorkOf(await this.marksOf(holder), await this.marksOf(log))) return true
    return false
  }

  async #showsAll(top: Generation, others: Generation[]): Promise<boolean> {
    for (const { log } of others) if (!(await this.#isHeldBy([top.log], log))) return false
    return true
  }

  /** A local log must have its original here, because marks say nothing of how far an unfinished turn got. */
  async #isMigrationOf(top: Generation, lower: Generation[]): Promise<boolean> {
    const { log, local } = top
    if (log.version > NEWEST_KNOWN_VERSION || !log.header || (await this.marksOf(log)).facts.fault) return false
    const originals = lower.filter((each) => each.local || !local).map((each) => each.log)
    return this.#isHeldBy(originals, log)
  }
}
