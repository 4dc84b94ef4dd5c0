// A restored session has to open, so a log that DSH 0.2 would refuse is mended on its way in.
import type { Step } from '../../changes/plan.js'
import { quarantineStep } from '../../changes/quarantine.js'
import { inRoot, logName, sessionFolder } from '../../dsh/layout.js'
import { mendedHeader } from '../../dsh/log/header-rules.js'
import { parentOf } from '../../dsh/log/header.js'
import type { Log } from '../../dsh/log/log.js'
import { holdsTurnsOf, holdsWorkOf, readWorkMarks } from '../../dsh/log/work-marks.js'
import { msg, type Text } from '../../messages/message.js'
import { mendLog, refusalIn } from '../../session/mend/mend-log.js'
import { headerRefusalIn } from '../../session/mend/refused-header.js'
import { fillSubagentRows } from '../../session/mend/subagent-rows.js'
import type { Session } from '../../session/session.js'
import { checksumOf } from '../../system/checksum.js'
import type { Reporter } from '../../system/job.js'
import { statOf } from '../../system/read.js'
import { describeRefusal, refusedLog } from './report-refused.js'

export interface MendedArrival {
  /** Lowest generation first. */
  logs: Log[]
  /** Whether a mended log stands in for its original, whose cache record then no longer fits. */
  isRewritten: boolean
  /** They put that original into the quarantine. */
  steps: Step[]
}

/** A mended copy falls behind when 0.1 goes on with the original, and would then hide the later turns. */
async function withoutStaleCopy(logs: Log[]): Promise<Log[]> {
  const [original, copy, ...later] = logs
  if (original?.version !== 0 || copy?.version !== 1 || later.length > 0) return logs
  const [written, copied] = [await readWorkMarks(original), await readWorkMarks(copy)]
  const isStale = !holdsTurnsOf(copied, written) && holdsWorkOf(written, copied) && !written.facts.fault
  return isStale ? [original] : logs
}

export class ArrivalMender {
  readonly #root: string
  readonly #report: Reporter
  readonly #subagents: Map<string | undefined, Session[]>
  readonly #mended: string[] = []

  constructor(root: string, sessions: Session[], report: Reporter) {
    this.#root = root
    this.#report = report
    this.#subagents = Map.groupBy(sessions, ({ header }) => parentOf(header))
  }

  /** `arriving` is lowest generation first, and ends with the one that DSH will read. */
  async mend(arriving: Log[]): Promise<MendedArrival> {
    const logs = await withoutStaleCopy(arriving)
    const top = logs.at(-1)
    const mended = top && (await this.#mendedCopyOf(top))
    if (!top || !mended) return { logs, isRewritten: false, steps: [] }
    this.#mended.push(top.header.id)
    if (mended.version !== top.version) return { logs: [...logs, mended], isRewritten: false, steps: [] }
    return { logs: [...logs.slice(0, -1), mended], isRewritten: true, steps: await this.#quarantine(top) }
  }

  /** Says what was mended. */
  finish(): void {
    const [example] = this.#mended
    if (example) this.#report.notes.push(msg('events.restored-mended', { count: this.#mended.length, example }))
  }

  async #mendedCopyOf(log: Log): Promise<Log | undefined> {
    const reheaded = await this.#withAcceptedHeader(log)
    const accepted = (await this.#acceptedCopyOf(reheaded ?? log)) ?? reheaded
    const subagents = (this.#subagents.get(log.header.id) ?? []).flatMap(({ logs }) => logs)
    return (await fillSubagentRows(accepted ?? log, subagents))?.log ?? accepted
  }

  async #withAcceptedHeader(log: Log): Promise<Log | undefined> {
    const refusal = await headerRefusalIn(log, '0.2')
    if (!refusal) return undefined
    const header = mendedHeader(log.header)
    if (header) return log.withHeader(header)
    this.#reportRefused(log, msg('events.bad-header', { reason: refusal.cause }))
    return undefined
  }

  /** A log whose facts raise no suspicion is not decoded. */
  async #acceptedCopyOf(log: Log): Promise<Log | undefined> {
    const { isSuspect } = await log.facts()
    const refusal = isSuspect ? await refusalIn(log, { dsh: '0.2' }) : undefined
    if (!refusal) return undefined
    const mended = await mendLog(log, { dsh: '0.2' })
    if (!mended) this.#reportRefused(log, describeRefusal(refusal, '0.2', log))
    return mended
  }

  #reportRefused(log: Log, cause: Text): void {
    this.#report.problems.push(refusedLog(this.#root, '0.2', log, cause))
  }

  async #quarantine(log: Log): Promise<Step[]> {
    const path = `${sessionFolder(log.header)}/${logName(log)}`
    const step = quarantineStep(path, await checksumOf(log.read()), log.size, () => log.read())
    return statOf(inRoot(this.#root, step.path)) ? [] : [step]
  }
}
