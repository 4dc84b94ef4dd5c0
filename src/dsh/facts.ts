import * as z from 'zod/mini'
import { attachmentRefSchema } from './attachments.js'
import { naturalSchema } from './header.js'

export const DIRECTORY_EVENTS = ['working-directory/change', 'workspace-root/change'] as const
export type DirectoryEvent = (typeof DIRECTORY_EVENTS)[number]

/** What one reading of a log learns, so that later steps need not decode it. */
export const factsSchema = z.object({
  size: naturalSchema,
  /** Complete frames; 0 in a plain log. */
  frames: naturalSchema,
  /** Where the last complete frame, or a plain log's last complete line, ends. */
  wholeBytes: naturalSchema,
  /** The first thing that stops DSH from opening the log. */
  fault: z.optional(z.object({ offset: naturalSchema, cause: z.string() })),
  /** -1 if there is no event. The complete lines of a torn frame count, here and below. */
  lastSeq: z.int().check(z.gte(-1)),
  turns: naturalSchema,
  title: z.optional(z.object({ seq: naturalSchema, text: z.string() })),
  /** The last directory change of each type. */
  directories: z.array(z.object({ type: z.enum(DIRECTORY_EVENTS), cwd: z.string() })),
  sandboxMode: z.optional(z.string()),
  attachments: z.array(attachmentRefSchema),
})
export type LogFacts = z.infer<typeof factsSchema>

export function isTorn(facts: Pick<LogFacts, 'size' | 'wholeBytes' | 'fault'>): boolean {
  return !facts.fault && facts.wholeBytes < facts.size
}

/** The facts of a log that holds a header of this size and nothing else. */
export function factsOfHeader(headerBytes: number): LogFacts {
  const size = headerBytes
  return { size, frames: 0, wholeBytes: size, lastSeq: -1, turns: 0, directories: [], attachments: [] }
}
