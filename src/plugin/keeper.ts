// Keeps a root synced while DSH runs, and keeps the record of how that goes.
import { isDeepStrictEqual } from 'node:util'
import type { Retention } from '../jobs/backup/prune/retention.js'
import { type PluginState, readPluginState, savePluginState } from '../jobs/schedule/plugin-state.js'
import { readMemory } from '../jobs/sync/memory.js'
import { resolveLocation } from '../sources/repository/stores/open-store.js'
import { attempt } from '../system/errors.js'
import { Pacer } from './pacer.js'
import { type Failure, type Outcome, troublesOf } from './protocol.js'
import type { Synced } from './tasks.js'
import type { Threads } from './threads.js'

const DEFAULT_RETENTION: Retention = { keepLast: 10, keepDaily: 14, keepWeekly: 8, keepMonthly: 12 }
const START_DELAY_MS = 3000
/** The command line or DSH got in the way. That is a failure only if it goes on for this many tries. */
const PASSING = ['locked', 'root-changed', 'log-changed']
const PATIENCE = 6
const MAX_PROBLEMS = 20

export class Keeper {
  readonly #threads: Threads
  readonly #retention: Retention
  readonly #pacer = new Pacer(() => this.#syncUnasked())
  #state: PluginState
  #syncs = 0
  #setbacks = 0

  constructor(root: string, program: string, threads: Threads, retention = DEFAULT_RETENTION) {
    this.#threads = threads
    this.#retention = retention
    this.#state = { problems: [], heldBack: 0, unplaced: 0, ...readPluginState(root), root, program }
  }

  get state(): PluginState {
    return this.#state
  }

  /** The command line may set it at any time. */
  get repository(): string | undefined {
    return readMemory(this.#state.root).repository
  }

  get isBusy(): boolean {
    return this.#syncs > 0
  }

  /** What has waited for this start must arrive before the user opens it again. Otherwise DSH goes first. */
  start(): void {
    this.#pacer.ask(this.#state.heldBack > 0 ? 0 : START_DELAY_MS)
  }

  syncSoon(): void {
    this.#pacer.ask()
  }

  stop(): void {
    this.#pacer.stop()
  }

  async setOff(isOff: boolean): Promise<void> {
    await this.#update({ isOff })
    this.syncSoon()
  }

  /** A new `repository` that cannot be used leaves the old one, and its record, as they are. */
  async sync(repository?: string): Promise<Outcome<Synced>> {
    const outcome = await this.#run(repository)
    const isOther = repository !== undefined && !this.#isInUse(repository)
    const isOnlyAnswered = outcome.failure && (isOther || PASSING.includes(outcome.failure.code))
    if (!isOnlyAnswered) await this.#record(outcome)
    return outcome
  }

  #isInUse(typed: string): boolean {
    return attempt(() => resolveLocation(typed) === this.repository) ?? false
  }

  async #run(repository?: string): Promise<Outcome<Synced>> {
    this.#syncs++
    const { root } = this.#state
    const outcome = await this.#threads.runInTurn('sync', { root, repository, retention: this.#retention })
    this.#syncs--
    return outcome
  }

  async #syncUnasked(): Promise<void> {
    if (this.#state.isOff || this.repository === undefined) return
    const outcome = await this.#run()
    this.#setbacks = troublesOf(outcome).some((code) => PASSING.includes(code)) ? this.#setbacks + 1 : 0
    if (this.#setbacks > 0 && this.#setbacks < PATIENCE) return this.syncSoon()
    await this.#record(outcome)
  }

  async #record(outcome: Outcome<Synced>): Promise<void> {
    if (outcome.failure) return this.#recordFailure(outcome.failure)
    const { isBackedUp, heldBack, unplaced } = outcome.value
    const found = outcome.problems.filter(({ code }) => code !== 'session-open').slice(0, MAX_PROBLEMS)
    // A run with nothing to back up has not looked at what the last backup complained of.
    const earlier = this.#state.problems.filter(({ session }) => session !== undefined)
    await this.#update({
      backedUpAt: isBackedUp ? Date.now() : this.#state.backedUpAt,
      failure: undefined,
      problems: isBackedUp || found.length > 0 ? found : earlier,
      heldBack,
      unplaced,
    })
  }

  async #recordFailure({ code, exitStatus, message }: Failure): Promise<void> {
    if (code === 'interrupted') return
    await this.#update({ failure: { since: this.#state.failure?.since ?? Date.now(), exitStatus, message } })
  }

  /** If the record cannot be saved, `/pack` still tells the truth. */
  async #update(change: Partial<PluginState>): Promise<void> {
    const state = { ...this.#state, ...change }
    if (isDeepStrictEqual(state, this.#state)) return
    this.#state = state
    await savePluginState(state).catch(() => {})
  }
}
