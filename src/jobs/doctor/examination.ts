import { posix } from 'node:path'
import type { Group, Step } from '../../changes/plan.js'
import { quarantineStep } from '../../changes/quarantine.js'
import type { DshVersion } from '../../dsh/dsh-version.js'
import { dshOfHome } from '../../dsh/home-version.js'
import { inRoot } from '../../dsh/layout.js'
import type { Root } from '../../dsh/root.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { msg, type Text } from '../../messages/message.js'
import { checksumOf } from '../../system/checksum.js'
import type { Job } from '../../system/job.js'
import { readFile, statOf } from '../../system/read.js'
import { EventReadings } from './event-readings.js'
import type { Choice, Finding, Severity, Symptom } from './finding.js'

export interface ExamineOptions {
  /** Also decode every log and hash every attachment. */
  deep?: boolean
  /** Repair whatever has one right answer. */
  fix?: boolean
  /** Folders or logs that win a choice. */
  keep?: string[]
  /** On a home of DSH 0.1, also find the logs that 0.2 will refuse, and with `fix` mend them. */
  upgrade?: boolean
  /** With `fix`: unknown types of event that DSH is to pass over. */
  ignoreEvent?: string[]
}

/** What the checks share. Each adds its findings and, for those that have one right answer, its repairs. */
export class Examination {
  readonly state: Root
  /** The DSH whose verdicts the findings give. */
  readonly dsh: DshVersion
  readonly options: ExamineOptions
  readonly job: Job
  readonly findings: Finding[] = []
  readonly groups: Group[] = []
  readonly events: EventReadings
  readonly #quarantined = new Set<string>()
  readonly #others: Map<string, string[]>

  constructor(state: Root, options: ExamineOptions, job: Job) {
    this.state = state
    this.dsh = dshOfHome(state)
    this.options = options
    this.job = job
    this.events = new EventReadings(state, this.dsh, options.deep ? job : undefined)
    this.#others = Map.groupBy(state.others, (path) => posix.dirname(path))
  }

  /** The paths of what lies beside the logs in a session's folder. */
  othersIn(folder: string): string[] {
    return this.#others.get(folder) ?? []
  }

  repairable(finding: Omit<Finding, 'repairable'>): void {
    this.findings.push({ ...finding, repairable: true })
  }

  unrepairable(finding: Omit<Finding, 'repairable'>): void {
    this.findings.push({ ...finding, repairable: false })
  }

  /** A finding that only the user can settle. */
  offer(symptom: Symptom, { reason, options }: Choice): void {
    const deep = this.options.deep ? ['--deep'] : []
    const choices = options.map((path) => this.command('doctor', '--fix', ...deep, '--keep', path))
    this.unrepairable({ ...symptom, fix: msg('doctor.choose', { reason }), choices })
  }

  /** For a fault that stops one version of DSH, and that the other gets over. */
  stopsOnly(dsh: DshVersion): Severity {
    return this.dsh === dsh ? 'stops-dsh' : 'cosmetic'
  }

  /** A command line for this root. */
  command(...words: string[]): string {
    return commandFor(this.state.path, ...words)
  }

  restoreAdvice(session: string): Text {
    return msg('doctor.fix-restore', { command: this.command('restore', 'SOURCE', session) })
  }

  /** The steps that put a copy of a file into the quarantine; none if it is there already. */
  async quarantine(path: string): Promise<Step[]> {
    const { path: root } = this.state
    const content = (): Iterable<Buffer> => readFile(inRoot(root, path))
    const step = quarantineStep(path, await checksumOf(content()), statOf(inRoot(root, path))?.size ?? 0, content)
    if (this.#quarantined.has(step.path) || statOf(inRoot(root, step.path))) return []
    this.#quarantined.add(step.path)
    return [step]
  }
}
