import type * as z from 'zod/mini'
import { hasMessageCode } from '../../messages/message.js'
import { DIRECTORY_EVENTS, type factsSchema } from './facts-schema.js'

export type DirectoryEvent = (typeof DIRECTORY_EVENTS)[number]

export function isDirectoryEvent(type: string): type is DirectoryEvent {
  return DIRECTORY_EVENTS.some((each) => each === type)
}

/** What one reading of a log learns, so that later steps need not decode it. */
export type LogFacts = z.infer<typeof factsSchema>

export function isTorn(facts: Pick<LogFacts, 'size' | 'wholeBytes' | 'fault'>): boolean {
  return !facts.fault && facts.wholeBytes < facts.size
}

/** Whether the events are whole, and only their numbers are wrong. */
export function isSeqBreak({ cause }: NonNullable<LogFacts['fault']>): boolean {
  return hasMessageCode(cause, 'dsh.seq-steps-back', 'dsh.seq-gap')
}

/** Raise it with any change to what a reading learns. Facts of another version are then read from the log again. */
export const FACTS_VERSION = 4

export function isCurrent({ version }: LogFacts): boolean {
  return version === FACTS_VERSION
}

/** The facts of a log that holds its header and nothing else. */
export function factsOfHeader({ headerBytes, compressed }: { headerBytes: number; compressed: boolean }): LogFacts {
  return {
    version: FACTS_VERSION,
    size: headerBytes,
    frames: compressed && headerBytes > 0 ? 1 : 0,
    wholeBytes: headerBytes,
    lastSeq: -1,
    turns: 0,
    directories: [],
    attachments: [],
  }
}

/** The facts of the same body, under a header that is longer by `growth` bytes. */
export function shiftedFacts(facts: LogFacts, growth: number): LogFacts {
  const fault = facts.fault && { ...facts.fault, offset: Math.max(0, facts.fault.offset + growth) }
  return { ...facts, size: facts.size + growth, wholeBytes: facts.wholeBytes + growth, fault }
}
