// The .dshpack format; docs/format.md describes it.

export const FORMAT = 'dsh-pack archive'
/** Version 1 has no plain files, and its causes are English text. One reader takes both. */
export const FORMAT_VERSION = 2

export const MANIFEST = 'manifest.json'
export const TRAILER = 'trailer.json'
export const TRAILER_CHECKSUM = 'trailer.xxh64'

/** Enough for some 200,000 sessions. */
export const MAX_METADATA_BYTES = 256 * 1024 * 1024
/** What a ustar header can state. */
export const MAX_ENTRY_BYTES = 8 ** 11 - 1
