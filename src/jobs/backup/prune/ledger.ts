// What one prune tells the next. It can only delay a deletion: without it, everything starts to wait again.
import * as z from 'zod/mini'
import { naturalSchema } from '../../../dsh/log/header.js'
import type { FileFault } from '../../../sources/repository/format/fault.js'
import { decodeLine, encodeLines, framesIn } from '../../../sources/repository/format/lines.js'
import { ledgerNumberOf, newLedgerName } from '../../../sources/repository/format/names.js'
import type { Origin } from '../../../sources/repository/format/origin.js'
import { sealed } from '../../../sources/repository/format/seal.js'
import { HOUR_MS } from '../../../system/dates.js'

/** How long a file may be late, or a writer slow. */
const GRACE_MS = 7 * 24 * HOUR_MS
/** The most that counts between two prunes, so that a clock which jumps does not end the wait. */
const MAX_STEP_MS = 3 * 24 * HOUR_MS

/** The first and the last of a run of snapshot numbers. */
export type Numbers = [first: number, last: number]

const ledgerSchema = z.object({
  time: z.number(),
  /** Snapshots that are known to be absent for good. */
  gone: z.array(z.tuple([naturalSchema, naturalSchema])),
  /** How long each thing has waited, in milliseconds. */
  waiting: z.record(z.string(), naturalSchema),
  /** How many bytes of each file were seen to belong to snapshots that are now deleted, and so not to a late one. */
  released: z.record(z.string(), naturalSchema),
})
type Entries = z.infer<typeof ledgerSchema>

export class Ledger {
  /** The ledger files that were found, which saving this one replaces. */
  readonly names: string[]
  /** Those of them that may be whole but cannot be read. */
  readonly faults: FileFault[]
  gone: Numbers[]
  readonly released: Map<string, number>
  readonly #origin: Origin
  readonly #last: Entries | undefined
  readonly #time = Date.now()
  readonly #waiting: Entries['waiting'] = {}

  private constructor(origin: Origin, names: string[], found: Entries[], faults: FileFault[]) {
    this.#origin = origin
    this.names = names
    this.faults = faults
    this.#last = found.at(-1)
    this.gone = found.flatMap(({ gone }) => gone)
    this.released = new Map(found.flatMap(({ released }) => Object.entries(released)))
  }

  static async read(origin: Origin): Promise<Ledger> {
    const names = [...origin.files.keys()].filter((name) => ledgerNumberOf(name) !== undefined).sort()
    const found: Entries[] = []
    const faults: FileFault[] = []
    for (const name of names) {
      const file = await origin.readSealed(name, 'cache')
      const entries = file.value && (await decodeLine(ledgerSchema, framesIn(file.value)[0])).value
      if (entries) found.push(entries)
      if (file.fault?.kind === 'unreadable') faults.push(file.fault)
    }
    return new Ledger(origin, names, found, faults)
  }

  /** Starts or goes on waiting for something, and says whether it has had its time. What is not asked about is forgotten. */
  hasWaitedFor(what: string): boolean {
    const before = this.#last?.waiting[what]
    const sinceLastPrune = this.#last ? this.#time - this.#last.time : 0
    const step = Math.min(MAX_STEP_MS, Math.max(0, sinceLastPrune))
    const waited = before === undefined ? 0 : Math.min(GRACE_MS, before + step)
    this.#waiting[what] = waited
    return waited >= GRACE_MS
  }

  async save(): Promise<void> {
    const released = Object.fromEntries([...this.released].filter(([name]) => this.#origin.files.has(name)))
    const entries: Entries = { time: this.#time, gone: this.gone, waiting: this.#waiting, released }
    const number = (ledgerNumberOf(this.names.at(-1) ?? '') ?? 0) + 1
    await this.#origin.putAndCache(newLedgerName(number), sealed(await encodeLines([entries])))
  }
}

/** The runs of numbers from 1 to `last` that none of these covers. */
export function gapsAmong(runs: Numbers[], last: number): Numbers[] {
  const gaps: Numbers[] = []
  let next = 1
  for (const [first, end] of runs.toSorted((a, b) => a[0] - b[0])) {
    if (first > next && next <= last) gaps.push([next, Math.min(first - 1, last)])
    next = Math.max(next, end + 1)
  }
  return next <= last ? [...gaps, [next, last]] : gaps
}
