// The .dshpack format; docs/format.md describes it.
import * as z from 'zod/mini'
import { factsSchema } from '../dsh/facts.js'
import { naturalSchema } from '../dsh/header.js'
import { checksumSchema } from '../system/json.js'

export const FORMAT = 'dsh-pack archive'
export const FORMAT_VERSION = 1

export const MANIFEST = 'manifest.json'
export const TRAILER = 'trailer.json'
export const TRAILER_CHECKSUM = 'trailer.xxh64'

/** Enough for some 200,000 sessions. */
export const MAX_METADATA_BYTES = 256 * 1024 * 1024
/** What a ustar header can state. */
export const MAX_ENTRY_BYTES = 8 ** 11 - 1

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
