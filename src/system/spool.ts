import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PRIVATE_FILE } from './write.js'

/** A private temporary file. It has no name, so even a crash leaves nothing behind. */
export class Spool {
  readonly fd: number
  size = 0
  #isOpen = true

  constructor() {
    const path = join(tmpdir(), `dsh-pack-${crypto.randomUUID()}`)
    this.fd = fs.openSync(path, 'wx+', PRIVATE_FILE)
    fs.unlinkSync(path)
  }

  write(chunk: Buffer): void {
    try {
      fs.writeFileSync(this.fd, chunk)
    } catch (error) {
      throw Object.assign(error as Error, { path: tmpdir() })
    }
    this.size += chunk.length
  }

  close(): void {
    if (this.#isOpen) fs.closeSync(this.fd)
    this.#isOpen = false
  }
}
