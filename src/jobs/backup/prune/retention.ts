import { msg, type Text } from '../../../messages/message.js'
import type { SnapshotRef } from '../../../sources/repository/format/names.js'
import { append } from '../../../system/collections.js'
import { formatTime } from '../../../system/dates.js'
import { PackError } from '../../../system/errors.js'

/** Each count keeps the last snapshot of that many local days, weeks or months that have one. */
export interface Retention {
  keepLast?: number
  keepDaily?: number
  keepWeekly?: number
  keepMonthly?: number
  /** Let go of what only older snapshots hold: deleted or replaced turns, and lost workspace titles and marks. */
  dropDeleted?: boolean
}

function mondayOf(time: number): string {
  const date = new Date(time)
  return formatTime(date.setDate(date.getDate() - ((date.getDay() + 6) % 7))).slice(0, 10)
}

const RULES = [
  { option: 'keepLast', flag: '--keep-last', period: ({ id }) => id, reason: () => msg('prune.recent') },
  {
    option: 'keepDaily',
    flag: '--keep-daily',
    period: ({ time }) => formatTime(time).slice(0, 10),
    reason: (day) => msg('prune.day', { day }),
  },
  {
    option: 'keepWeekly',
    flag: '--keep-weekly',
    period: ({ time }) => mondayOf(time),
    reason: (day) => msg('prune.week', { day }),
  },
  {
    option: 'keepMonthly',
    flag: '--keep-monthly',
    period: ({ time }) => formatTime(time).slice(0, 7),
    reason: (month) => msg('prune.month', { month }),
  },
] satisfies {
  option: keyof Retention
  flag: string
  period: (ref: SnapshotRef) => string
  reason: (period: string) => Text
}[]

/** The flags that stand for a policy; none if it has no rule. Throws for a policy that makes no sense. */
export function retentionFlags(policy: Retention): string[] {
  const flags = RULES.flatMap(({ option, flag }) => {
    const amount = policy[option]
    if (amount === undefined) return []
    if (Number.isSafeInteger(amount) && amount > 0) return [flag, String(amount)]
    throw new PackError('usage', msg('prune.bad-count', { flag }))
  })
  if (policy.dropDeleted && flags.length === 0) throw new PackError('usage', msg('prune.drop-needs-rule'))
  return policy.dropDeleted ? [...flags, '--drop-deleted'] : flags
}

/** Why the policy keeps each snapshot. `refs` are in the order in which they were made. */
export function reasonsToKeep(refs: SnapshotRef[], policy: Retention, now = Date.now()): Map<SnapshotRef, Text[]> {
  const reasons = new Map<SnapshotRef, Text[]>()
  const newest = refs.at(-1)
  if (newest) append(reasons, newest, msg('prune.newest'))
  // A snapshot from a wrong clock must not use up the places of real ones.
  for (const ref of refs) if (ref.time > now) append(reasons, ref, msg('prune.future'))
  const lastMadeFirst = refs.filter(({ time }) => time <= now).reverse()
  const latestFirst = lastMadeFirst.toSorted((a, b) => b.time - a.time)

  for (const { option, period, reason } of RULES) {
    const seen = new Set<string>()
    for (const ref of option === 'keepLast' ? lastMadeFirst : latestFirst) {
      if (seen.size >= (policy[option] ?? 0) || seen.has(period(ref))) continue
      seen.add(period(ref))
      append(reasons, ref, reason(period(ref)))
    }
  }
  return reasons
}
