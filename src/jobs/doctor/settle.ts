// Makes one session out of all the files that claim to be it.
import { resolve } from 'node:path'
import { byVersion, inRoot } from '../../dsh/layout.js'
import type { LogFile } from '../../dsh/log-file.js'
import { holdsTurnsOf, holdsWorkOf, readWorkMarks } from '../../dsh/log/work-marks.js'
import { msg } from '../../messages/message.js'
import { compareLogs } from '../../session/compare-logs.js'
import { compareSessions, type Verdict } from '../../session/compare-sessions.js'
import { type Claim, rankCopies } from '../../session/group.js'
import { expandHome, segmentsBeneath } from '../../system/paths.js'
import type { Examination } from './examination.js'
import type { Choice } from './finding.js'

export interface Generation extends Claim {
  /** A title that the losing copy had, to append. */
  rename?: string
  /** Its bytes are no longer those of `file`. */
  isMended?: boolean
  /** Its events are no longer those that DSH's cache was made from. */
  isRewritten?: boolean
  /** `file` has a name that DSH does not look at. */
  isSpare?: boolean
}

export function isPathOf(typed: string, root: string, { path }: { path: string }): boolean {
  return [root, '.'].some((base) => segmentsBeneath(resolve(base, expandHome(typed)), inRoot(root, path)))
}

export function isChosen({ state, options }: Examination, { file }: Generation): boolean {
  return !!options.keep?.some((typed) => isPathOf(typed, state.path, file))
}

export function compareCopies(local: Generation[], incoming: Generation[]): Promise<Verdict> {
  return compareSessions(
    local.map(({ log }) => log),
    incoming.map(({ log }) => log),
  )
}

/** A file that has lost only its header may still have the latest turns. */
export async function healHeaderless(winners: Generation[], headerless: LogFile[]): Promise<Generation[]> {
  const healed = [...winners]
  for (const file of headerless) {
    const at = healed.findIndex(({ log }) => log.version === file.version && log.compressed === file.compressed)
    const comparison = healed[at] && (await compareLogs(file, healed[at].log))
    if (comparison?.localWork && !comparison.incomingWork && comparison.replacement)
      healed[at] = { file: healed[at]!.file, log: comparison.replacement.log, isMended: true }
  }
  return healed
}

/** `verdict` is that of comparing `base` with `rival`. */
export function mergedBy(verdict: Verdict, base: Generation[], rival: Generation[]): Generation[] {
  const taken = verdict.replacements.map(({ log, rename }): Generation => {
    const source = rival.find((each) => each.log.version === log.version)!
    return { file: source.file, log, rename, isMended: log !== source.log }
  })
  const { outdated, retitled } = verdict
  const staying = base
    .filter(({ log }) => !outdated.includes(log) && !taken.some((each) => each.log.version === log.version))
    .map((each) => (each.log === retitled?.log ? { ...each, rename: retitled.rename } : each))
  return [...staying, ...taken].sort((a, b) => byVersion(a.log, b.log))
}

/** By restore's comparison. `cwd` is that of the preferred copy, whichever copy's bytes win. */
export async function settleCopies(
  exam: Examination,
  generations: Generation[],
): Promise<{ cwd: string | undefined; winners: Generation[] } | Choice> {
  const copies = rankCopies(exam.state, generations, (each) => isChosen(exam, each))
  let winners = copies[0]!
  const { cwd } = winners.at(-1)!.log.header
  const isDecided = winners.some((each) => isChosen(exam, each))
  for (const other of copies.slice(1)) {
    let [base, rival] = [winners, other]
    let verdict = await compareCopies(base, rival)
    // Only the local side is ever healed, so a damaged copy with turns of its own takes that place.
    if (verdict.outcome === 'incoming-damaged' && !isDecided) {
      base = other
      rival = winners
      verdict = await compareCopies(base, rival)
    }
    if (isDecided && verdict.outcome !== 'incoming-ahead') continue
    if (verdict.outcome === 'conflict' || verdict.outcome === 'incoming-damaged')
      return { reason: verdict.reason, options: copies.map((copy) => copy.at(-1)!.file.path) }
    winners = mergedBy(verdict, base, rival)
  }
  return { cwd, winners }
}

/**
 * DSH reads the highest generation, while an older runtime goes on writing its own. Undefined if no turn is hidden.
 * Otherwise the generations to keep: without the higher ones if those have no turns of their own, since DSH migrates again.
 */
export async function settleGenerations(
  exam: Examination,
  generations: Generation[],
): Promise<Generation[] | Choice | undefined> {
  const top = generations.at(-1)!
  // File times cannot rule a generation out: copying resets them, and many disks keep no time of birth.
  const suspects = generations.slice(0, -1)
  if (suspects.length === 0) return undefined
  const read = await readWorkMarks(top.log)
  for (const lower of suspects.reverse()) {
    await exam.job.advance()
    const written = await readWorkMarks(lower.log)
    if (read.facts.fault || holdsTurnsOf(read, written)) continue
    if (isChosen(exam, top)) return generations.filter((each) => each !== lower)
    if (isChosen(exam, lower) || (holdsWorkOf(written, read) && !written.facts.fault))
      return generations.filter(({ log }) => log.version <= lower.log.version)
    return { reason: msg('doctor.each-has-work'), options: [lower.file.path, top.file.path] }
  }
  return undefined
}
