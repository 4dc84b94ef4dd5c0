import * as z from 'zod/mini'
import { factsSchema } from '../../dsh/log/facts-schema.js'
import { naturalSchema } from '../../dsh/log/header.js'
import { checksumSchema } from '../../system/json.js'
import { FORMAT } from './format.js'

export const signatureSchema = z.object({ format: z.literal(FORMAT), version: naturalSchema })

export const trailerSchema = z.object({
  manifestChecksum: checksumSchema,
  /** Every entry between the manifest and the trailer. */
  entries: z.array(
    z.object({ file: z.string(), size: naturalSchema, checksum: checksumSchema, facts: z.optional(factsSchema) }),
  ),
  /** Files of the manifest that were deleted before they could be read. */
  gone: z.array(z.string()),
})
export type Trailer = z.infer<typeof trailerSchema>
