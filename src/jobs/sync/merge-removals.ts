// A removal travels until it meets a copy with work that it had not seen. That copy then comes back everywhere.
import { hasWorkBeyond, readRemovals, type Removal, workIn } from '../../changes/removals.js'
import { type Header, parentOf } from '../../dsh/log/header.js'
import { type AnyLog, hasHeader } from '../../dsh/log/log.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { msg } from '../../messages/message.js'
import { isForkOf, originalOf } from '../../session/branches.js'
import { familiesOf, type Family, withSubagents } from '../../session/group.js'
import { copyWithFurtherTurns } from '../../session/spare-copies.js'
import { filesBesideLogs } from '../../sources/root/plain-files.js'
import type { PlainFile } from '../../sources/source.js'
import { keyBy, unique } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import type { Draft } from '../restore/draft.js'
import { changedTo, type Ledger, type Versioned } from './ledger.js'

type Entry = Versioned<Removal[]>

interface Copy {
  header: Header
  logs: AnyLog[]
}

interface Settlement {
  /** Of all that goes. */
  records: Map<string, Removal>
  /** Whether a removal is left for a later sync. */
  isPostponed: boolean
}

/** Of two with one version, a removal wins, since it still loses to any new work. */
function newer(left: Entry, right: Entry): Entry {
  const [low, high] = left.version > right.version ? [right, left] : [left, right]
  if (high.version > low.version && high.value.length === 0) return high
  const copies = keyBy([...low.value, ...high.value], ({ removedAt }) => removedAt)
  return { version: high.version, value: [...copies.values()].sort((a, b) => a.removedAt - b.removedAt) }
}

/** The newest word of any machine on each session. */
export class Removals {
  readonly entries: Ledger['removals']
  readonly #draft: Draft
  readonly #own: Ledger
  /** By session. */
  #besideLogs: Map<string | undefined, PlainFile[]> | undefined

  constructor(draft: Draft, own: Ledger, others: Ledger[]) {
    this.#draft = draft
    this.#own = own
    this.entries = new Map(own.removals)
    for (const { removals } of others)
      for (const [id, entry] of removals) this.entries.set(id, newer(this.entries.get(id) ?? entry, entry))
  }

  has(id: string): boolean {
    return Boolean(this.entries.get(id)?.value.length)
  }

  /** Those of these copies that removals take, each with its record. A session goes with all its subagents, or stays. */
  async covering(copies: Copy[]): Promise<Map<string, Removal>> {
    const covered = new Map<string, Removal>()
    for (const { head, members } of this.#familiesAmong(copies))
      for (const record of (await this.#recordsOf(head.header, members)) ?? []) covered.set(record.id, record)
    return covered
  }

  /**
   * Decides on what the root would have, takes what is removed out of the draft, and brings the ledger up to date.
   * The removal of a session that `mustWait` is postponed, as is that of a damaged one, whose work cannot be told,
   * and that of one whose new work is only in a copy beside its log.
   */
  async settle(mustWait: (id: string) => boolean, job: Job): Promise<Settlement> {
    const draft = this.#draft
    const going = new Map<string, Removal>()
    const headers = draft.headers().map((header) => ({ header }))
    const undecided = new Set([...draft.target.strays.keys()].filter((id) => !draft.staged.has(id)))
    for (const { head, members } of this.#familiesAmong(headers)) {
      const ids = members.map(({ header }) => header.id)
      const copies: Copy[] = []
      for (const { header } of members) copies.push({ header, logs: (await draft.copyOf(header.id))?.logs ?? [] })
      const isUnclear = ids.some((id) => mustWait(id) || undecided.has(id)) || (await hasDamage(copies))
      if (isUnclear || (await this.#reportSpareWork(copies, job))) {
        for (const id of ids) undecided.add(id)
        continue
      }
      const records = await this.#recordsOf(head.header, copies)
      for (const record of records ?? []) going.set(record.id, record)
      if (records) continue
      for (const id of ids) if (this.has(id)) this.entries.set(id, changedTo([], this.entries.get(id)))
      job.notes.push(msg('sync.removal-lost', { id: head.header.id }))
    }
    draft.discard(new Set(going.keys()))

    const recorded = readRemovals(draft.target.state.path)
    for (const [id, entry] of this.entries) {
      // Until the session is back, its record here would pass for a new removal.
      const isAwaited = entry.value.length === 0 && recorded.has(id) && !(await draft.copyOf(id))
      if (!isAwaited && !undecided.has(id)) this.#own.removals.set(id, entry)
    }
    return { records: going, isPostponed: [...undecided].some((id) => this.has(id)) }
  }

  /** Whether a copy beside one of these logs has turns that neither the log nor the removed copy had. */
  async #reportSpareWork(copies: Copy[], job: Job): Promise<boolean> {
    const { state } = this.#draft.target
    this.#besideLogs ??= Map.groupBy(filesBesideLogs(state), ({ session }) => session)
    for (const { header, logs } of copies) {
      const { id } = header
      for (const { file, path } of this.#besideLogs.get(id) ?? []) {
        const spare = await copyWithFurtherTurns(file, logs.filter(hasHeader))
        if (!spare || (await isCovered({ header, logs: [spare] }, this.entries.get(id)?.value ?? []))) continue
        const message = msg('sync.removal-waits', { id, path, command: commandFor(state.path, 'doctor', '--fix') })
        job.problems.push({ code: 'spare-copy', session: id, path, message })
        return true
      }
    }
    return false
  }

  #familiesAmong<Each extends { header: Header }>(all: Each[]): Family<Each>[] {
    const named = all.filter(({ header }) => this.has(header.id))
    return named.length === 0 ? [] : familiesOf(withSubagents(named, all))
  }

  /** Undefined if any member stays. A subagent that a fork has taken over since was not removed on its own. */
  async #recordsOf(head: Header, members: Copy[]): Promise<Removal[] | undefined> {
    const records: Removal[] = []
    for (const copy of members) {
      const { header } = copy
      const isOfThisCopy = ({ id, parent }: Removal): boolean =>
        id === header.id && (header !== head || parent === parentOf(header))
      const own = this.entries.get(header.id)?.value.filter(isOfThisCopy) ?? []
      const record = own.at(-1)
      if (!record || !((await isCovered(copy, own)) || (await this.#wasForked(copy)))) return undefined
      records.push(record)
    }
    return records
  }

  /** A machine that has not heard of a conflict still has its branch under the old id. That is no new work. */
  async #wasForked(copy: Copy): Promise<boolean> {
    const { target, staged } = this.#draft
    const ids = unique([...this.entries.keys(), ...target.sessions.keys(), ...staged.keys()])
    for (const id of ids.filter(isForkOf(originalOf(copy.header)))) {
      if (id === copy.header.id) continue
      const logs = this.has(id) ? [] : ((await this.#draft.copyOf(id))?.logs ?? [])
      const holders: Pick<Removal, 'work'>[] = [...(this.entries.get(id)?.value ?? []), { work: await workIn(logs) }]
      if (await isCovered(copy, holders)) return true
    }
    return false
  }
}

async function hasDamage(copies: Copy[]): Promise<boolean> {
  for (const { logs } of copies) for (const log of logs) if ((await log.facts()).fault) return true
  return false
}

async function isCovered({ logs }: Copy, holders: Pick<Removal, 'work'>[]): Promise<boolean> {
  for (const holder of holders) if (!(await hasWorkBeyond(holder, logs))) return true
  return false
}
