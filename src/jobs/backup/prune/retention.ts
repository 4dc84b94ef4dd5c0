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
  { option: 'keepLast', flag: '--keep-last', period: ({ id }) => id, reason: () => 'one of the last' },
  {
    option: 'keepDaily',
    flag: '--keep-daily',
    period: ({ time }) => formatTime(time).slice(0, 10),
    reason: (day) => `day ${day}`,
  },
  {
    option: 'keepWeekly',
    flag: '--keep-weekly',
    period: ({ time }) => mondayOf(time),
    reason: (day) => `week of ${day}`,
  },
  {
    option: 'keepMonthly',
    flag: '--keep-monthly',
    period: ({ time }) => formatTime(time).slice(0, 7),
    reason: (month) => `month ${month}`,
  },
] satisfies {
  option: keyof Retention
  flag: string
  period: (ref: SnapshotRef) => string
  reason: (period: string) => string
}[]

/** The flags that stand for a policy; none if it has no rule. Throws for a policy that makes no sense. */
export function retentionFlags(policy: Retention): string[] {
  const flags = RULES.flatMap(({ option, flag }) => {
    const amount = policy[option]
    if (amount === undefined) return []
    if (Number.isSafeInteger(amount) && amount > 0) return [flag, String(amount)]
    throw new PackError('usage', `${flag} takes a whole number from 1 up.`, `Leave it out, or write it like ${flag} 7.`)
  })
  if (policy.dropDeleted && flags.length === 0)
    throw new PackError('usage', '--drop-deleted needs a policy.', 'Add one, such as --keep-daily 7.')
  return policy.dropDeleted ? [...flags, '--drop-deleted'] : flags
}

/** Why the policy keeps each snapshot. `refs` are in the order in which they were made. */
export function reasonsToKeep(refs: SnapshotRef[], policy: Retention, now = Date.now()): Map<SnapshotRef, string[]> {
  const reasons = new Map<SnapshotRef, string[]>()
  const newest = refs.at(-1)
  if (newest) append(reasons, newest, 'the newest')
  // A snapshot from a wrong clock must not use up the places of real ones.
  for (const ref of refs) if (ref.time > now) append(reasons, ref, 'dated in the future')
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
