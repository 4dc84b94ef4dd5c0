import fs from 'node:fs'
import { join } from 'node:path'
import { textChecksum } from '../../../system/checksum.js'
import { attempt } from '../../../system/errors.js'
import { listFolder } from '../../../system/read.js'
import { stateFolder } from '../../../system/state-folder.js'
import { PRIVATE_FILE, PRIVATE_FOLDER, removeFile } from '../../../system/write.js'
import { isSealed } from './seal.js'

/**
 * Local copies of a remote origin's sealed metadata, which never changes. It only saves requests: a copy that cannot
 * be written or read, or that fails its seal, is as good as none.
 */
export class MetadataCache {
  readonly #folder: string

  constructor(originLocation: string) {
    this.#folder = join(stateFolder(), 'cache', textChecksum(originLocation))
  }

  get(name: string): Buffer | undefined {
    const bytes = attempt(() => fs.readFileSync(this.#pathOf(name)))
    return bytes && isSealed(bytes) ? bytes : undefined
  }

  set(name: string, bytes: Buffer): void {
    attempt(() => {
      fs.mkdirSync(this.#folder, { recursive: true, mode: PRIVATE_FOLDER })
      fs.writeFileSync(this.#pathOf(name), bytes, { mode: PRIVATE_FILE })
    })
  }

  delete(name: string): void {
    attempt(() => removeFile(this.#pathOf(name)))
  }

  keepOnly(names: Iterable<string>): void {
    const kept = new Set([...names].map((name) => this.#pathOf(name)))
    attempt(() => {
      const paths = listFolder(this.#folder).map(({ name }) => join(this.#folder, name))
      for (const path of paths) if (!kept.has(path)) removeFile(path)
    })
  }

  #pathOf(name: string): string {
    return join(this.#folder, name.replaceAll('/', '-'))
  }
}
