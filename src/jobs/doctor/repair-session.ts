import { logSteps } from '../../changes/log-steps.js'
import type { Step } from '../../changes/plan.js'
import type { LogFile } from '../../dsh/log-file.js'
import type { Log } from '../../dsh/log/log.js'
import { rewriteLog } from '../../session/rewrite.js'
import type { Examination } from './examination.js'
import type { Generation } from './settle.js'

export interface SessionRepair {
  /** Every log that claims to be the session. A winner may also be a spare copy, which stays where it is. */
  files: LogFile[]
  winners: Generation[]
  cwd: string | undefined
  /** The paths of the files that DSH refuses. */
  faulty: Set<string | undefined>
}

/** Leaves sound files alone, writes the other winners where they belong, and quarantines the files that lost. */
export async function repairSession(exam: Examination, { files, winners, cwd, faulty }: SessionRepair): Promise<void> {
  const staying = new Set<LogFile>()
  const written: Log[] = []
  for (const winner of winners) {
    const { file, log, rename, isMended } = winner
    if (files.includes(file) && !faulty.has(file.path) && !isMended && rename === undefined && log.header.cwd === cwd) {
      staying.add(file)
      continue
    }
    winner.log = await rewriteLog(log, { cwd, rename })
    written.push(winner.log)
  }
  const kept: Step[] = []
  for (const file of files)
    if (!winners.some((winner) => winner.file === file)) kept.push(...(await exam.quarantine(file.path)))
  const outgoing = files.filter((file) => !staying.has(file))
  exam.groups.push(
    { steps: kept },
    { session: winners[0]!.log.header.id, steps: logSteps(exam.state.path, outgoing, written) },
  )
}
