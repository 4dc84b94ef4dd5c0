import { logSteps, type NewLog } from '../../changes/log-steps.js'
import type { Step } from '../../changes/plan.js'
import type { LogFile } from '../../dsh/inventory.js'
import { rewriteLog } from '../../session/rewrite.js'
import type { Examination } from './examination.js'
import { factsOf, type Session } from './session.js'

export interface SessionRepair {
  /** Every log that claims to be the session. A winner may also be a spare copy, which stays where it is. */
  files: LogFile[]
  winners: Session['generations']
  cwd: string | undefined
  /** The paths of the files that DSH refuses. */
  faulty: Set<string | undefined>
}

/** Leaves sound files alone, writes the other winners where they belong, and quarantines the files that lost. */
export async function repairSession(exam: Examination, { files, winners, cwd, faulty }: SessionRepair): Promise<void> {
  const staying = new Set<LogFile>()
  const written: NewLog[] = []
  for (const winner of winners) {
    const { file, log, rename, isMended } = winner
    if (
      files.includes(file) &&
      !faulty.has(file.path) &&
      !isMended &&
      rename === undefined &&
      log.header!.cwd === cwd
    ) {
      staying.add(file)
      continue
    }
    const rewritten = rewriteLog(log, await factsOf(winner), { cwd, rename })
    winner.written = rewritten
    written.push(rewritten)
  }
  const kept: Step[] = []
  for (const file of files)
    if (!winners.some((winner) => winner.file === file)) kept.push(...(await exam.quarantine(file.path)))
  const outgoing = files.filter((file) => !staying.has(file))
  exam.groups.push(
    { steps: kept },
    { session: winners[0]!.log.header!.id, steps: logSteps(exam.state.root, outgoing, written) },
  )
}
