// What each DSH demands of a header beyond the keys that we need to read a log.
import { msg, type Text } from '../../messages/message.js'
import type { DshVersion } from '../dsh-version.js'
import { NEWEST_KNOWN_VERSION } from '../layout.js'
import { type Header, isSubagent, naturalSchema } from './header.js'

export interface HeaderRefusal {
  cause: Text
  /** Otherwise DSH only hides the session. */
  stopsDsh: boolean
}

const COMMON_KEYS = [
  'type',
  'version',
  'id',
  'createdAt',
  'cwd',
  'parentSession',
  'origin',
  'delegationDepth',
  'agentPreset',
]
const RETIRED_KEYS = ['sandboxMode', 'approvalPolicy']
const SEED_KEYS = ['seedLength', 'isSeeded']

/** The key that marks a fork in a header of this version. */
function seedKeyOf({ version }: Header): string {
  return version < 2 ? 'seedLength' : 'isSeeded'
}

function unknownKeysOf(header: Header): string[] {
  return Object.keys(header).filter((key) => !COMMON_KEYS.includes(key) && key !== seedKeyOf(header))
}

function lacksForkMark(header: Header): boolean {
  return seedKeyOf(header) === 'isSeeded' && header.isSeeded === undefined
}

/** Undefined if this DSH accepts the header, or if it is of a later format, whose rules we do not know. */
export function refusalOf(header: Header, dsh: DshVersion): HeaderRefusal | undefined {
  if (header.version > NEWEST_KNOWN_VERSION) return undefined
  const hides = (cause: Text): HeaderRefusal => ({ cause, stopsDsh: false })
  const retired = RETIRED_KEYS.find((key) => key in header)
  if (retired) return { cause: msg('dsh.retired-key', { key: retired }), stopsDsh: true }
  const hasDepth = 'delegationDepth' in header && naturalSchema.safeParse(header.delegationDepth).success
  if (!hasDepth) return hides(msg('dsh.bad-depth'))
  if (header.origin !== undefined && !isSubagent(header)) return hides(msg('dsh.bad-origin'))
  if (dsh === '0.1') return undefined

  const [unknown] = unknownKeysOf(header)
  if (unknown !== undefined) return hides(msg('dsh.unknown-key', { key: JSON.stringify(unknown) }))
  if (lacksForkMark(header)) return hides(msg('dsh.no-is-seeded'))
  return undefined
}

/** A header that every DSH accepts, unless that takes a guess about the session's permissions or its ancestry. */
export function mendedHeader(header: Header): Header | undefined {
  const unknown = unknownKeysOf(header)
  const saysSomething = (key: string, value: unknown): boolean =>
    RETIRED_KEYS.includes(key) || (SEED_KEYS.includes(key) && value !== false)
  const kept = Object.entries(header).filter(([key, value]) => !unknown.includes(key) || saysSomething(key, value))
  const mended = { ...Object.fromEntries(kept), ...(!isSubagent(header) && { delegationDepth: 0 }) } as Header
  if (lacksForkMark(header) && header.parentSession === undefined) mended.isSeeded = false
  return refusalOf(mended, '0.2') ? undefined : mended
}
