// A job in a thread of its own can be held at any file call while others run. Only one thread runs at a time.
import { once } from 'node:events'
import { SHARE_ENV, Worker } from 'node:worker_threads'
import type { Call, Conditions, Outcome } from './job.js'

const LOADER = new URL('background-loader.js', import.meta.url)

export class Background {
  static #all: Background[] = []
  #isBusy = false
  #wakeUp = new Int32Array(new SharedArrayBuffer(4))
  #worker = new Worker(LOADER, { env: SHARE_ENV, execArgv: [], workerData: this.#wakeUp })

  static take() {
    let thread = Background.#all.find((each) => !each.#isBusy)
    if (!thread) {
      thread = new Background()
      Background.#all.push(thread)
    }
    thread.#isBusy = true
    return thread
  }

  static async stopAll() {
    for (const thread of Background.#all.splice(0)) await thread.#worker.terminate()
  }

  /** Locks name a process. Under our own `pid` a job's lock looks stale to the others, as between two containers. */
  start(call: Call, conditions: Conditions, pid: number) {
    this.#worker.postMessage({ call, conditions, pid })
    return this.#pauseOrEnd()
  }

  resume(conditions: Conditions) {
    this.#worker.postMessage(conditions)
    Atomics.store(this.#wakeUp, 0, 1)
    Atomics.notify(this.#wakeUp, 0)
    return this.#pauseOrEnd()
  }

  /** Undefined if the job has paused. */
  async #pauseOrEnd(): Promise<Outcome | undefined> {
    const [{ outcome }] = await once(this.#worker, 'message')
    this.#isBusy = outcome === undefined
    return outcome
  }
}
