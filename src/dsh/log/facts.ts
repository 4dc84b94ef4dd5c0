import type * as z from 'zod/mini'
import { hasMessageCode } from '../../messages/message.js'
import type { factsSchema } from './facts-schema.js'

export const DIRECTORY_EVENTS = ['working-directory/change', 'workspace-root/change'] as const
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

/** Stored facts that fail this have to be read from the log again before anything is numbered by them. */
export function hasSoundNumbers({ lastSeq, title }: LogFacts): boolean {
  return Number.isSafeInteger(lastSeq) && Number.isSafeInteger(title?.seq ?? 0)
}

/** The facts of a log that holds a header of this size and nothing else. */
export function factsOfHeader(headerBytes: number): LogFacts {
  const size = headerBytes
  return { size, frames: 0, wholeBytes: size, lastSeq: -1, turns: 0, directories: [], attachments: [] }
}
