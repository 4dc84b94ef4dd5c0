// What the plugin says. A command's answer is stored in the session's log, so it tells nothing of other sessions.
import { msg, type Text } from '../messages/message.js'
import { unique } from '../system/collections.js'
import { formatTime } from '../system/dates.js'
import type { Problem } from '../system/job.js'
import type { Keeper } from './keeper.js'

const MAX_SHOWN = 3

/** A message about one session may quote its title, so those are only counted. */
export function problemLines(problems: Problem[]): Text[] {
  const general = problems.filter(({ session }) => session === undefined)
  const codes = problems.filter(({ session }) => session !== undefined).map(({ code }) => code)
  const lines = general.slice(0, MAX_SHOWN).map(({ message }) => msg('plugin.problem', { message }))
  if (general.length > MAX_SHOWN) lines.push(msg('plugin.more-problems', { count: general.length - MAX_SHOWN }))
  if (codes.length > 0) lines.push(msg('plugin.session-problems', { count: codes.length, codes: unique(codes) }))
  return lines
}

/** The worst comes first, since DSH shows one line of an answer until it is clicked. */
export function stateLines({ state, repository, isBusy }: Keeper): Text[] {
  if (repository === undefined) return [msg(isBusy ? 'plugin.busy' : 'plugin.not-set')]
  const { isOff, backedUpAt, failure, problems, heldBack, unplaced } = state
  const lines = [
    failure && msg('plugin.failed', { time: formatTime(failure.since), reason: failure.message }),
    ...problemLines(problems),
    heldBack > 0 && msg('plugin.held-back', { count: heldBack }),
    unplaced > 0 && msg('plugin.unplaced', { count: unplaced }),
    isOff ? msg('plugin.off', { repository }) : !failure && msg('plugin.on', { repository }),
    backedUpAt !== undefined && msg('plugin.last-backup', { time: formatTime(backedUpAt) }),
    isBusy && msg('plugin.busy'),
  ]
  return lines.flatMap((line) => line || [])
}
