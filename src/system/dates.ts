import { msg } from '../messages/message.js'
import { PackError } from './errors.js'

/** The last that a `Date` can hold. */
export const MAX_TIME = 8.64e15
export const HOUR_MS = 60 * 60 * 1000
const DAY_MS = 24 * HOUR_MS
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS }
const DATE = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[t ](\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(z|[+-]\d\d:\d\d)?)?$/

/** The first and last millisecond that a typed time covers: `2027-01-02` is that whole local day. Year first only. */
export function parseTime(typed: string, now = Date.now()): { start: number; end: number } | undefined {
  const text = typed.normalize('NFKC').trim().toLowerCase()
  const [, amount, unit = ''] = /^(\d+) ?([hdw])$/.exec(text) ?? []
  const unitMs = UNIT_MS[unit]
  if (unitMs) {
    const time = now - Number(amount) * unitMs
    return { start: time, end: time }
  }

  const [, year, month, day, hour, minute, second, zone = ''] = DATE.exec(text) ?? []
  if (!month || !day || new Date(Number(year), Number(month) - 1, Number(day)).getDate() !== Number(day))
    return undefined
  const at = (...clock: string[]): number =>
    Date.parse(`${year}-${[month, day].map(pad).join('-')}T${clock.map(pad).join(':')}${zone.toUpperCase()}`)
  const start = at(hour ?? '0', minute ?? '0', second ?? '0')
  return Number.isNaN(start) ? undefined : { start, end: at(hour ?? '23', minute ?? '59', second ?? '59') + 999 }
}

export function badTime(option: string, typed: string): PackError {
  return new PackError('usage', msg('system.bad-time', { option, typed }))
}

/** No time that we or DSH store can be before 1970, so whatever a job wrote under such a clock would not open. */
export function checkClock(): void {
  const now = Date.now()
  if (now < 0) throw new PackError('bad-clock', msg('system.bad-clock', { now: formatTime(now) }))
}

function pad(part: string | number): string {
  return String(part).padStart(2, '0')
}

/** `2027-01-02 03:00`, in local time. */
export function formatTime(time: number | string): string {
  const date = new Date(time)
  const day = `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`
  return `${day} ${pad(date.getHours())}:${pad(date.getMinutes())}`
}
