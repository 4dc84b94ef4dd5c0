import type { XXHash, XXHashAPI } from 'xxhash-wasm'
import type { Chunks } from './chunks.js'

let hashes: XXHashAPI | undefined

/** A `Checksum` can be made once this has resolved. `runJob` starts with it. */
export async function loadChecksums(): Promise<void> {
  hashes ??= await (await import('xxhash-wasm')).default()
}

function loadedHashes(): XXHashAPI {
  if (!hashes) throw new Error('A checksum was made before loadChecksums() had resolved.')
  return hashes
}

export async function createChecksum(): Promise<Checksum> {
  await loadChecksums()
  return new Checksum()
}

/** Input is copied into WebAssembly memory, which never shrinks; slices this size also stay in the cache. */
const SLICE_BYTES = 128 * 1024

const digestView = new DataView(new ArrayBuffer(8))
const digestBytes = Buffer.from(digestView.buffer)

/** XXH64 with seed 0. */
export class Checksum {
  readonly #size: number
  #state: XXHash<bigint> | undefined
  #ofWhole: bigint | undefined

  /** `size` is that of the whole input, if it is known. Should that come in one piece, it is hashed in one quick call. */
  constructor(size = Infinity) {
    this.#size = size
  }

  update(bytes: Uint8Array): this {
    if (this.#ofWhole !== undefined && bytes.length > 0) throw new Error('A checksum was given more than its size.')
    const isWhole = !this.#state && bytes.length === this.#size
    if (bytes.length > SLICE_BYTES)
      for (let at = 0; at < bytes.length; at += SLICE_BYTES) this.#stream().update(bytes.subarray(at, at + SLICE_BYTES))
    else if (isWhole) this.#ofWhole = loadedHashes().h64Raw(bytes)
    else this.#stream().update(bytes)
    return this
  }

  /** The part that a zstd frame carries. */
  get low32(): number {
    return this.#digest().readUInt32BE(4)
  }

  get hex(): string {
    return this.#digest().toString('hex')
  }

  #stream(): XXHash<bigint> {
    this.#state ??= loadedHashes().create64()
    return this.#state
  }

  #digest(): Buffer {
    digestView.setBigUint64(0, this.#ofWhole ?? this.#stream().digest())
    return digestBytes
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
