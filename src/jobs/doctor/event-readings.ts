import type { DshVersion } from '../../dsh/dsh-version.js'
import { type FindImage, imagesOf } from '../../dsh/events/images.js'
import type { Refusal } from '../../dsh/events/reader.js'
import { parentOf } from '../../dsh/log/header.js'
import { hasHeader, type Log } from '../../dsh/log/log.js'
import type { Root } from '../../dsh/root.js'
import { refusalsIn } from '../../session/mend/mend-log.js'
import type { Job } from '../../system/job.js'

type Refusals = Partial<Record<DshVersion, Refusal>>

/** What the checks of events share over one examination. */
export class EventReadings {
  readonly findImage: FindImage
  /** On a home of 0.1: the sessions that 0.2 will refuse, and that nobody asked to mend. */
  readonly refusedAfterUpgrade: string[] = []
  /** The types of `--ignore-event` that a log had. */
  readonly ignored = new Set<string>()
  readonly #dsh: DshVersion
  readonly #job: Job | undefined
  readonly #subagents: Map<string | undefined, Log[]>
  readonly #refusals = new WeakMap<Log, Refusals>()

  /** `job` gets the progress. */
  constructor({ path, logs }: Root, dsh: DshVersion, job: Job | undefined) {
    this.findImage = imagesOf(path)
    this.#dsh = dsh
    this.#job = job
    this.#subagents = Map.groupBy(logs.filter(hasHeader), ({ header }) => parentOf(header))
  }

  /** One reading of a log tells what this home's DSH makes of it, and what 0.2 will. */
  async refusalsIn(log: Log): Promise<Refusals> {
    const dshs: DshVersion[] = this.#dsh === '0.1' && log.version === 0 ? ['0.1', '0.2'] : ['0.2']
    const refusals =
      this.#refusals.get(log) ?? (await refusalsIn(log, dshs, { findImage: this.findImage, job: this.#job }))
    this.#refusals.set(log, refusals)
    return refusals
  }

  /** Every generation of each of its subagents. */
  subagentsOf({ header }: Log): Log[] {
    return this.#subagents.get(header.id) ?? []
  }
}
