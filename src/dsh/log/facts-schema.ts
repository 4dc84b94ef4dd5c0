import * as z from 'zod/mini'
import { storedText } from '../../messages/stored.js'
import { isPortableName } from '../../system/paths.js'
import { naturalSchema } from './header.js'

export const DIRECTORY_EVENTS = ['working-directory/change', 'workspace-root/change'] as const

const attachmentRefSchema = z.object({
  sha256: z.string().check(z.regex(/^[0-9a-f]{64}$/)),
  name: z.optional(z.string().check(z.refine(isPortableName))),
})

/** Facts with no version hold whatever number a log had, such as 0.5. */
const storedSeqSchema = z.number().check(z.gte(-1))

export const factsSchema = z.object({
  version: z.optional(naturalSchema),
  size: naturalSchema,
  /** Complete frames; 0 in a plain log. */
  frames: naturalSchema,
  /** Where the last complete frame, or a plain log's last complete line, ends. */
  wholeBytes: naturalSchema,
  /** The first thing that stops DSH from opening the log. */
  fault: z.optional(z.object({ offset: naturalSchema, cause: storedText })),
  /** -1 if there is no event. The complete lines of a torn frame count, here and below. */
  lastSeq: storedSeqSchema,
  turns: naturalSchema,
  title: z.optional(z.object({ seq: storedSeqSchema, text: z.string() })),
  /** The last directory change of each type. */
  directories: z.array(z.object({ type: z.enum(DIRECTORY_EVENTS), cwd: z.string() })),
  sandboxMode: z.optional(z.string()),
  /** One that was chosen in place of the header's. */
  agentPreset: z.optional(z.string()),
  /** Whether the event has come that DSH 0.2 wants before any other message. */
  hasHead: z.optional(z.boolean()),
  /** Whether it shows a sign that DSH 0.2 will refuse it. */
  isSuspect: z.optional(z.boolean()),
  attachments: z.array(attachmentRefSchema),
  /** The ids or names of the first few attachments that no file can stand for. */
  oddAttachments: z.optional(z.array(z.string())),
})
