import type { XXHash, XXHashAPI } from 'xxhash-wasm'
import type { Chunks } from './chunks.js'

let hashes: XXHashAPI | undefined

/** A `Checksum` can be made once this has resolved. `runJob` starts with it. */
export async function loadChecksums(): Promise<void> {
  hashes ??= await (await import('xxhash-wasm')).default()
}

export async function createChecksum(): Promise<Checksum> {
  await loadChecksums()
  return new Checksum()
}

/** Input is copied into WebAssembly memory, which never shrinks; slices this size also stay in the cache. */
const SLICE_BYTES = 128 * 1024

/** XXH64 with seed 0. */
export class Checksum {
  readonly #state: XXHash<bigint>

  constructor() {
    if (!hashes) throw new Error('A checksum was made before loadChecksums() had resolved.')
    this.#state = hashes.create64()
  }

  update(bytes: Uint8Array): this {
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) this.#state.update(bytes.subarray(at, at + SLICE_BYTES))
    return this
  }

  /** The part that a zstd frame carries. */
  get low32(): number {
    return Number(BigInt.asUintN(32, this.#state.digest()))
  }

  get hex(): string {
    return this.#state.digest().toString(16).padStart(16, '0')
  }
}

/** A short name that stands for a text. */
export function textChecksum(text: string): string {
  return new Checksum().update(Buffer.from(text)).hex
}

export async function checksumOf(chunks: Chunks): Promise<string> {
  const checksum = new Checksum()
  for await (const chunk of chunks) checksum.update(chunk)
  return checksum.hex
}
