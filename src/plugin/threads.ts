// Runs each job in a thread of its own, which gives all its memory back when it ends.
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { msg } from '../messages/message.js'
import { messageOf } from '../system/errors.js'
import type { LentDsh } from './lent-dsh.js'
import {
  type Failure,
  type FromWorker,
  type InputOf,
  type Outcome,
  type TaskName,
  type ToWorker,
  troublesOf,
  type ValueOf,
} from './protocol.js'

/** How long a job has, when DSH quits, to drop its locks and stop rclone. It is safe to end at any point. */
const GRACE_MS = 200
/** A job that goes past these fails alone. The lower they are, the less garbage V8 lets pile up. */
const LIMITS = { maxYoungGenerationSizeMb: 4, maxOldGenerationSizeMb: 1024 }
const MAX_PLANS = 3
const STOPPED: Failure = { code: 'interrupted', exitStatus: 130, message: msg('plugin.stopped') }

function failureOf(error: unknown): Failure {
  return { code: 'internal', exitStatus: 1, message: messageOf(error) }
}

export class Threads {
  readonly #program: string
  readonly #dsh: LentDsh
  readonly #running = new Map<Worker, Promise<unknown>>()
  #queue: Promise<unknown> = Promise.resolve()
  #isStopped = false

  constructor(program: string, dsh: LentDsh) {
    this.#program = program
    this.#dsh = dsh
  }

  /** For a job that only reads. It never rejects. */
  async run<Name extends TaskName>(name: Name, input: InputOf<Name>): Promise<Outcome<ValueOf<Name>>> {
    try {
      await this.#dsh.flush()
      if (this.#isStopped) return { failure: STOPPED }
      const worker = new Worker(this.#program, { workerData: { name, input }, resourceLimits: LIMITS, execArgv: [] })
      const ended = this.#serve(worker).finally(() => this.#running.delete(worker))
      this.#running.set(worker, ended)
      return (await ended) as Outcome<ValueOf<Name>>
    } catch (error) {
      return { failure: failureOf(error) }
    }
  }

  /** For a job that writes. Our locks tell processes apart but not threads, so these take turns. */
  runInTurn<Name extends TaskName>(name: Name, input: InputOf<Name>): Promise<Outcome<ValueOf<Name>>> {
    const outcome = this.#queue.then(() => this.#runBesideDsh(name, input))
    this.#queue = outcome
    return outcome
  }

  /** DSH writes its cache on timers of its own. A job that was about to change such a file gives way, and plans again. */
  async #runBesideDsh<Name extends TaskName>(name: Name, input: InputOf<Name>): Promise<Outcome<ValueOf<Name>>> {
    for (let plans = 1; ; plans++) {
      const outcome = await this.run(name, input)
      await this.#dsh.releaseAll()
      if (plans === MAX_PLANS || !troublesOf(outcome).includes('root-changed')) return outcome
    }
  }

  /** Resolves once the thread has ended, and DSH has done all that it asked for. */
  async #serve(worker: Worker): Promise<Outcome<unknown>> {
    let outcome: Outcome<unknown> = { failure: STOPPED }
    let answered: Promise<unknown> = Promise.resolve()
    worker.on('error', (error) => {
      outcome = { failure: failureOf(error) }
    })
    worker.on('message', (message: FromWorker) => {
      if (message.kind === 'call') {
        answered = answered.then(async () => worker.postMessage(await this.#answer(message)))
        return
      }
      outcome = message.outcome
      void worker.terminate()
    })
    await new Promise((resolve) => worker.once('exit', resolve))
    await answered
    return outcome
  }

  async #answer({ id, method, args }: FromWorker & { kind: 'call' }): Promise<ToWorker> {
    try {
      const call = this.#dsh[method].bind(this.#dsh) as (...args: unknown[]) => Promise<unknown>
      return { kind: 'answer', id, value: await call(...args) }
    } catch (error) {
      return { kind: 'answer', id, error: error instanceof Error ? error.message : String(error) }
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true
    if (this.#running.size === 0) return
    for (const worker of this.#running.keys()) worker.postMessage({ kind: 'abort' } satisfies ToWorker)
    await Promise.race([Promise.allSettled(this.#running.values()), sleep(GRACE_MS)])
    for (const worker of this.#running.keys()) void worker.terminate()
  }
}
