/** Lets the turns of a session and its subagents, which end close together, share a backup. */
const SETTLE_MS = 2000
const MIN_GAP_MS = 10_000
const POLL_MS = 60_000

/** Decides when to sync: soon after it is asked, never twice in ten seconds, and at least once a minute. */
export class Pacer {
  readonly #work: () => Promise<void>
  #timer: NodeJS.Timeout | undefined
  #dueAt = Infinity
  #startedAt = -Infinity
  #state: 'idle' | 'working' | 'asked-again' | 'stopped' = 'idle'

  constructor(work: () => Promise<void>) {
    this.#work = work
  }

  ask(delay = SETTLE_MS): void {
    if (this.#state === 'working') this.#state = 'asked-again'
    if (this.#state !== 'idle') return
    const now = performance.now()
    const dueAt = Math.max(now + delay, this.#startedAt + MIN_GAP_MS)
    if (dueAt >= this.#dueAt) return
    clearTimeout(this.#timer)
    this.#dueAt = dueAt
    this.#timer = setTimeout(() => void this.#run(), dueAt - now).unref()
  }

  stop(): void {
    this.#state = 'stopped'
    clearTimeout(this.#timer)
  }

  async #run(): Promise<void> {
    this.#state = 'working'
    this.#dueAt = Infinity
    this.#startedAt = performance.now()
    // An unhandled rejection would end DSH.
    await this.#work().catch(() => {})
    this.#rest()
  }

  #rest(): void {
    if (this.#state === 'stopped') return
    const delay = this.#state === 'asked-again' ? SETTLE_MS : POLL_MS
    this.#state = 'idle'
    this.ask(delay)
  }
}
