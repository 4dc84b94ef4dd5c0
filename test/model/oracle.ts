// Holds the repository to its ledgers, by restoring snapshots into empty roots and reading what arrives.
import fs from 'node:fs'
import { isWithin } from './disk.js'
import { type Call, runJob } from './job.js'
import { Ledger } from './ledger.js'
import { isLabel, isTurn, restoredFacts } from './root.js'
import { remove, type World } from './world.js'

/** A promise that the product broke. */
export class Violation extends Error {
  readonly kind: string

  constructor(kind: string, detail: string) {
    super(`${kind}: ${detail}`)
    this.kind = kind
  }
}

export function requireAll(wanted: Iterable<string>, found: Set<string>, kind: string, detail: string) {
  const missing = [...wanted].filter((fact) => !found.has(fact))
  if (missing.length > 0) throw new Violation(kind, `${detail} lacks ${missing.join(', ')}`)
}

interface Restored {
  facts: Set<string>
  /** Those that come when no session is named. */
  plainFacts: Set<string>
  error?: string
  /** The repository's files that the restore read. */
  files: string[]
}

function kindOfLoss(missing: string[]) {
  if (missing.some(isTurn)) return 'lost turn'
  return missing.some(isLabel) ? 'lost label' : 'lost image'
}

function stampOf(path: string) {
  const { size, mtimeMs, ino } = fs.statSync(path)
  return `${size}:${mtimeMs}:${ino}`
}

export class Oracle {
  readonly ledger = new Ledger()
  #world: World
  #origin: string
  #restored = new Map<string, Restored>()
  #stamps = new Map<string, string>()
  #disturbances = 0
  #ids: string[] | undefined

  constructor(world: World, origin: string) {
    this.#world = world
    this.#origin = origin
  }

  /**
   * A snapshot is restored again once a file that it needed, or one that bears its id, has changed, and after anything
   * that was not the product's doing. Each run ends with `forget` and a check from nothing.
   */
  refresh() {
    if (this.#disturbances !== this.#world.disturbances) this.forget()
    this.#disturbances = this.#world.disturbances
    const before = this.#stamps
    this.#stamps = new Map(this.#world.storedFiles(this.#origin).map((path) => [path, stampOf(path)]))
    const changed = [...before.keys(), ...this.#stamps.keys()].filter((path) => {
      return before.get(path) !== this.#stamps.get(path) && !path.endsWith('.lock')
    })
    if (changed.length > 0) this.#ids = undefined
    for (const [id, { files, error }] of this.#restored) {
      const isAffected = changed.some((path) => error || path.includes(id) || files.includes(path))
      if (isAffected) this.#restored.delete(id)
    }
  }

  forget() {
    this.#restored.clear()
    this.#ids = undefined
  }

  /** Oldest first. */
  async snapshotIds(): Promise<string[]> {
    if (!this.#ids) {
      const { result } = await this.#ask('listSnapshots', { repository: this.#world.repository })
      this.#ids = result?.snapshots.map(({ id }) => id) ?? []
    }
    return this.#ids
  }

  async restore(snapshot: string): Promise<Restored> {
    if (!this.#restored.has(snapshot)) this.#restored.set(snapshot, await this.#restoreAnew(snapshot))
    return this.#restored.get(snapshot)
  }

  /** A restore leaves out sessions with no turn, and says so. Named by id, they come too, with their labels. */
  async #restoreAnew(snapshot: string): Promise<Restored> {
    const { repository } = this.#world
    const root = this.#world.scratch()
    const options = { source: repository, snapshot, root, force: true }
    let outcome = await this.#ask('restore', options)
    const plainFacts = restoredFacts(root)
    const filesRead = [...outcome.filesRead]
    if (outcome.error?.code === 'no-match' || outcome.result?.notes.length > 0) {
      const taken = outcome.result?.sessions.map(({ id }) => id) ?? []
      const { result } = await this.#ask('inspect', { source: repository, snapshot })
      const ids = result?.sessions.map(({ id }) => id).filter((id) => !taken.includes(id)) ?? []
      if (ids.length > 0) {
        const named = await this.#ask('restore', { ...options, selection: { ids } })
        filesRead.push(...named.filesRead)
        if (outcome.error) outcome = named
      }
    }
    const facts = restoredFacts(root)
    remove(root)
    const files = filesRead.filter((path) => isWithin(repository, path))
    // The last session may be deleted while a backup runs. Such a snapshot is sound, and has nothing to restore.
    const isEmpty = outcome.error?.code === 'no-root'
    return { facts, plainFacts, error: isEmpty ? undefined : outcome.error?.message, files }
  }

  async requireSnapshot(snapshot: string, promised: Set<string>) {
    const { facts, error } = await this.restore(snapshot)
    if (error) throw new Violation('good night that was none', `snapshot ${snapshot} does not restore: ${error}`)
    requireAll(promised, facts, 'good night that was none', `snapshot ${snapshot}`)
  }

  /** The facts that are owed, and that no snapshot restores. */
  async missing() {
    const missing = new Set(this.ledger.owed.keys())
    const newestFirst = (await this.snapshotIds()).toReversed()
    const known = newestFirst.filter((id) => this.#restored.has(id))
    for (const id of [...known, ...newestFirst]) {
      if (missing.size === 0) break
      for (const fact of (await this.restore(id)).facts) missing.delete(fact)
    }
    return [...missing]
  }

  /** Nothing can be asked of an origin until its late files have come. */
  async check() {
    if (this.#world.hasLateFiles(this.#origin)) return
    this.refresh()
    const missing = await this.missing()
    if (missing.length === 0) return
    const kind = kindOfLoss(missing)
    const named = missing.map((fact) => `${fact} (backed up in step ${this.ledger.owed.get(fact).step})`)
    throw new Violation(kind, `no snapshot of ${this.#origin} restores ${named.join(', ')}`)
  }

  async #ask(name: Call['name'], options: Call['options']) {
    const conditions = this.#world.conditions({ unreadable: new Map(), seed: `oracle/${this.#world.step}` })
    const outcome = await runJob({ name, options: { ...options, origin: this.#origin } }, conditions)
    if (outcome.error?.code === 'bug') throw new Violation('bug', outcome.error.message)
    return outcome
  }
}
