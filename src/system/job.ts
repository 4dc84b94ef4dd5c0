import { type Message, msg, type Text } from '../messages/message.js'
import { type Language, render } from '../messages/render.js'
import { loadChecksums } from './checksum.js'
import type { Chunks } from './chunks.js'
import { unique } from './collections.js'
import { checkClock } from './dates.js'
import { PackError, toPackError } from './errors.js'

export type Phase =
  | 'Backing up'
  | 'Checking'
  | 'Comparing'
  | 'Decoding'
  | 'Exporting'
  | 'Fetching'
  | 'Locating damage'
  | 'Preparing'
  | 'Reading'
  | 'Reading back'
  | 'Verifying'
  | 'Writing'

export interface Progress {
  phase: string
  /** Bytes of this phase. */
  done: number
  /** 0 if it is not known. */
  total: number
}

export interface JobOptions {
  signal?: AbortSignal
  /** Of the texts in the result. The default is English. */
  language?: Language
  onProgress?: (progress: Progress) => void
}

/** Something wrong that did not stop the job. */
export interface Problem {
  code: string
  message: Text
  session?: string
  path?: string
  offset?: number
}

export interface ShownProblem extends Problem {
  message: string
}

/** Where a job collects what its `Report` will say. */
export interface Reporter {
  problems: Problem[]
  notes: Text[]
}

/** The part that every result has. Any problem gives exit status 3; a note does not. */
export interface Report {
  problems: ShownProblem[]
  notes: string[]
}

const BREATH_MS = 40

/** One run of a command: its progress, its cancellation, and what it has to report. */
export class Job implements Reporter {
  readonly problems: Problem[] = []
  readonly notes: Text[] = []
  readonly signal: AbortSignal | undefined
  readonly #language: Language | undefined
  readonly #onProgress: JobOptions['onProgress']
  #progress: Progress = { phase: '', done: 0, total: 0 }
  #nextBreath = Date.now() + BREATH_MS
  #breath: Promise<void> | undefined

  constructor({ signal, language, onProgress }: JobOptions = {}) {
    this.#language = language
    this.signal = signal
    this.#onProgress = onProgress
  }

  /** Puts a text into words, for the result. */
  say(text: Text): string {
    return render(text, this.#language)
  }

  get report(): Report {
    return {
      problems: this.problems.map((problem) => ({ ...problem, message: this.say(problem.message) })),
      // A job that looks twice, as a repair does, notes the same things twice.
      notes: unique(this.notes.map((note) => this.say(note))),
    }
  }

  begin(phase: Phase | Message, total: number): void {
    const name = typeof phase === 'string' ? msg(`common.phase-${phase}`) : phase
    this.#progress = { phase: this.say(name), done: 0, total }
    this.#onProgress?.({ ...this.#progress })
  }

  /** Whether `advance` has anything to wait for. */
  get isBreathDue(): boolean {
    return Date.now() >= this.#nextBreath || !!this.signal?.aborted
  }

  /** File calls are synchronous, which is several times faster on small files; this lets signals and timers in. */
  advance(bytes = 0): Promise<void> | undefined {
    this.#progress.done = Math.min(this.#progress.total || Infinity, this.#progress.done + bytes)
    // Work that runs side by side has to wait for one breath, or the event loop would get no turn.
    if (this.isBreathDue) this.#breath ??= this.#breathe()
    return this.#breath
  }

  async #breathe(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve))
    this.#breath = undefined
    this.#nextBreath = Date.now() + BREATH_MS
    if (this.#progress.phase) this.#onProgress?.({ ...this.#progress })
    if (this.signal?.aborted) throw interrupted()
  }

  failureOf(error: unknown): PackError {
    return this.signal?.aborted ? interrupted() : toPackError(error)
  }

  /** Reports a failure that leaves the work so far standing, and lets an interruption through. */
  survive(error: unknown, outcome: Text): void {
    if (this.signal?.aborted) throw error
    const { code, text } = toPackError(error)
    this.problems.push({ code, message: msg('common.because', { outcome, reason: text }) })
  }

  /** Reads to the end, for what the reading itself checks. */
  async drain(chunks: Chunks): Promise<void> {
    for await (const chunk of chunks) await this.advance(chunk.length)
  }

  async *track(chunks: Chunks): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      await this.advance(chunk.length)
      yield chunk
    }
  }
}

export function interrupted(): PackError {
  return new PackError('interrupted', msg('system.interrupted'))
}

/** Runs a library call, which rejects with a PackError and nothing else. */
export async function runJob<Result extends object>(
  options: JobOptions,
  work: (job: Job) => Result | Promise<Result>,
  { usesChecksums = true } = {},
): Promise<Result & Report> {
  const job = new Job(options)
  try {
    checkClock()
    if (usesChecksums) await loadChecksums()
    await job.advance()
    return { ...(await work(job)), ...job.report }
  } catch (error) {
    const failure = job.failureOf(error)
    // A note may tell of something that was done before the failure, such as finishing an interrupted change.
    failure.addHint(...job.notes)
    throw failure
  }
}
