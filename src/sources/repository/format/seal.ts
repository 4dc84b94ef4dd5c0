import { Checksum } from '../../../system/checksum.js'

/** The magic number and length of a skippable frame, which zstd passes over. */
const SEAL_START = '5d2a4d1808000000'
export const SEAL_BYTES = 16

/** What every file of a repository ends with: the checksum of all that comes before. */
export function sealOf(checksum: Checksum): Buffer {
  return Buffer.from(SEAL_START + checksum.hex, 'hex')
}

export function sealed(bytes: Buffer): Buffer {
  return Buffer.concat([bytes, sealOf(new Checksum().update(bytes))])
}

/** The checksum that a sealed file claims. */
export function checksumInSeal(bytes: Buffer): string {
  return bytes.subarray(-8).toString('hex')
}

/** Holds a file of a known size to its seal. It keeps no chunk. */
export class SealCheck {
  readonly #checksum = new Checksum()
  #seal = ''
  #bodyLeft: number

  constructor(size: number) {
    this.#bodyLeft = Math.max(0, size - SEAL_BYTES)
  }

  push(chunk: Buffer): this {
    const body = chunk.subarray(0, this.#bodyLeft)
    this.#checksum.update(body)
    this.#bodyLeft -= body.length
    this.#seal += chunk.toString('hex', body.length)
    return this
  }

  get passes(): boolean {
    return this.#seal === SEAL_START + this.#checksum.hex
  }
}

export function isSealed(bytes: Buffer): boolean {
  return new SealCheck(bytes.length).push(bytes).passes
}
