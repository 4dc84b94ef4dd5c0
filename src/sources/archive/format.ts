// The .dshpack format; docs/format.md describes it.

export const FORMAT = 'dsh-pack archive'
export const FORMAT_VERSION = 1

export const MANIFEST = 'manifest.json'
export const TRAILER = 'trailer.json'
export const TRAILER_CHECKSUM = 'trailer.xxh64'

/** Enough for some 200,000 sessions. */
export const MAX_METADATA_BYTES = 256 * 1024 * 1024
/** What a ustar header can state. */
export const MAX_ENTRY_BYTES = 8 ** 11 - 1
