// DSH has three readers of a log's events, and each refuses other things.
import { msg, type Text } from '../../messages/message.js'
import type { DshVersion } from '../dsh-version.js'
import type { Header } from '../log/header.js'

/** 0.2 upgrades a log of this format, or of an earlier one, only if it knows every event and every member. */
export const LAST_STRICT_VERSION = 2

export interface Reader<Known = Header> {
  /** `upgrade` is 0.2 on a log that it reads strictly. */
  name: '0.1' | 'upgrade' | '0.2'
  header: Known
}

/** Enough to judge one event alone. */
export type FormatReader = Reader<{ version: number }>

export function readerOf<Known extends { version: number }>(dsh: DshVersion, header: Known): Reader<Known> {
  const isUpgrade = dsh === '0.2' && header.version <= LAST_STRICT_VERSION
  return { name: isUpgrade ? 'upgrade' : dsh, header }
}

export type RuleName =
  | 'unknown-event'
  | 'old-descriptor'
  | 'unknown-source'
  | 'extra-member'
  | 'bad-member'
  | 'message-before-step'
  | 'no-system-message'
  | 'out-of-order'
  | 'unpaired-tool-call'
  | 'uncited-chunks'
  | 'bad-citation'
  | 'bad-queue'
  | 'bad-fork-mark'
  | 'media-type'

/** The first event of a log that makes DSH refuse it. */
export interface Refusal {
  rule: RuleName
  seq: number
  type: string
  /** The path within the event, where the rule is about one member. */
  member?: string
}

export function causeOf({ rule, seq, type, member = '' }: Refusal): Text {
  return msg(`events.${rule}`, { seq, type, member })
}
