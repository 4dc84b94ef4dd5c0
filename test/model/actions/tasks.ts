// A task is a call of the library, with what the oracle must learn from it. It runs in one slice or in several.
import type { Moment } from '../disk.js'
import type { Call, Conditions, Outcome } from '../job.js'
import { requireAll, Violation } from '../oracle.js'
import type { Random } from '../random.js'
import { holdingsOf, restoredFacts } from '../root.js'
import { remove } from '../world.js'
import type { Context } from './action.js'

export interface Task {
  call: Call
  description: string
  /** The task has run for a while. `struck` is the file at which a call failed. */
  afterSlice?(struck?: string): void
  /** `wasAlone` says that nothing else happened while it ran. */
  end?(outcome: Outcome, wasAlone: boolean): Promise<void> | void
}

const POLICIES = [{ keepLast: 1 }, { keepLast: 1 }, { keepLast: 2 }, { keepDaily: 2 }, { keepLast: 1, keepMonthly: 2 }]

function anyPolicy(random: Random) {
  return random.chance(0.12) ? { ...random.pick(POLICIES), dropDeleted: true } : random.pick(POLICIES)
}

export function anyMoment(random: Random): Moment {
  if (random.chance(0.5)) return { nth: random.between(1, random.pick([12, 30])), of: 'changes' }
  return { nth: random.between(1, random.pick([60, 200])), of: 'calls' }
}

export function anyFault(random: Random): Conditions['fault'] {
  if (random.chance(0.75)) return undefined
  return { ...anyMoment(random), kind: random.pick(['kill', 'kill', 'kill', 'EIO', 'EACCES', 'ENOSPC']) }
}

function countRemovals({ count }: Context, pruning) {
  if (pruning?.snapshots.some(({ reasons }) => reasons.length === 0)) count('snapshots pruned')
  if (pruning?.freed > 0) count('space freed')
}

export function backupTask(context: Context, policy?: object): Task {
  const { world, random, root, origin, oracle, count } = context
  const { ledger } = oracle
  const choices = { ...(policy ?? (random.chance(0.55) ? anyPolicy(random) : {})) }
  if (random.chance(0.05)) choices.rehash = true
  const night = ledger.begin(holdingsOf(root))

  function afterSlice(struck?: string) {
    const all = holdingsOf(root)
    const skipped = [...world.unreadable.keys(), ...(struck ? [struck] : [])]
    ledger.look(all, skipped.length > 0 ? holdingsOf(root, skipped) : all)
    if (choices.dropDeleted) ledger.dropDeleted()
  }

  async function end({ result, error, struck }: Outcome, wasAlone: boolean) {
    if (!result) {
      ledger.end(night, undefined, world.step)
      const isHindered = !wasAlone || struck || world.unreadable.size > 0 || world.late.size > 0
      const hasReason = isHindered || ['killed', 'locked', 'no-root'].includes(error.code)
      if (!hasReason) throw new Violation('backup refused', error.message)
      return
    }
    // A backup may leave out what it cannot read, if it says so.
    const promised = result.problems.length > 0 ? night.readable : night.facts
    ledger.end(night, promised, world.step)
    count('backups')
    countRemovals(context, result.pruning)
    // Others may rightly have pruned or delayed the snapshot by now. The ledger still holds them to its facts.
    if (!wasAlone) return
    // It could read no turn at all, and has said so.
    if (promised.size === 0 && result.problems.length > 0) return
    oracle.refresh()
    await oracle.requireSnapshot(result.snapshot, promised)
  }

  const options = { repository: world.repository, root, origin, ...choices }
  return { call: { name: 'backup', options }, description: `backup ${JSON.stringify(choices)}`, afterSlice, end }
}

export function pruneTask(context: Context): Task {
  const { world, random, root, origin, oracle } = context
  const policy = anyPolicy(random)
  return {
    call: { name: 'prune', options: { repository: world.repository, root, origin, ...policy } },
    description: `prune ${JSON.stringify(policy)}`,
    afterSlice() {
      if (policy.dropDeleted) oracle.ledger.dropDeleted()
    },
    end: ({ result }) => countRemovals(context, result),
  }
}

/** A restore into an empty root, which must give all of its snapshot whatever is pruned meanwhile. */
export async function recoveryTask({ world, random, origin, oracle }: Context): Promise<Task | undefined> {
  oracle.refresh()
  const snapshot = random.pick(await oracle.snapshotIds())
  if (!snapshot) return undefined
  const expected = await oracle.restore(snapshot)
  const root = world.scratch()
  const { disturbances } = world
  const wasReadable = world.unreadable.size === 0

  async function end({ result, error, struck }: Outcome) {
    const found = restoredFacts(root)
    remove(root)
    oracle.refresh()
    const isHindered = struck || !wasReadable || world.disturbances !== disturbances
    const isKept = (await oracle.snapshotIds()).includes(snapshot)
    const claimsAll = result?.problems.length === 0
    if (claimsAll || (isKept && !isHindered))
      requireAll(
        expected.plainFacts,
        found,
        'restore fell short',
        `the restore of ${snapshot} (${error?.message ?? 'done'})`,
      )
  }

  const options = { source: world.repository, origin, snapshot, root, force: true }
  return { call: { name: 'restore', options }, description: `restore ${snapshot} into an empty root`, end }
}

export function describeFault(fault: Conditions['fault']) {
  return fault ? `, ${fault.kind} at ${fault.nth} ${fault.of}` : ''
}

/** Says how the task ended. */
export async function conclude(task: Task, outcome: Outcome, wasAlone: boolean) {
  const { result, error, struck } = outcome
  const codes = new Set(result?.problems.map(({ code }) => code))
  const ending = [error?.code ?? 'done', result?.snapshot?.id ?? result?.snapshot, ...codes].filter(Boolean).join(' ')
  try {
    if (error?.code === 'bug') throw new Violation('bug', error.message)
    task.afterSlice?.(error?.code === 'killed' ? undefined : struck)
    await task.end?.(outcome, wasAlone)
  } catch (failure) {
    failure.message += `\n  in: ${task.description} → ${ending}`
    throw failure
  }
  return ending
}
