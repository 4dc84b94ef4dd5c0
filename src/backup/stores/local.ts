import fs from 'node:fs'
import { dirname, join } from 'node:path'
import type { Reading } from '../../system/chunks.js'
import { unique } from '../../system/collections.js'
import { withPath } from '../../system/errors.js'
import { flushFolder } from '../../system/flush.js'
import { listFolder, openToRead, readRange, statOf } from '../../system/read.js'
import { makeFolder, OutputFile, removeFile } from '../../system/write.js'
import type { NewFile, Store, StoredFile } from './store.js'

export class LocalStore implements Store {
  readonly location: string
  readonly isRemote = false
  readonly #beingRead = new Map<string, { fd: number; readers: number }>()

  constructor(location: string) {
    this.location = location
  }

  listTop(): Promise<StoredFile[]> {
    return Promise.resolve(this.#level(''))
  }

  list(folder: string): Promise<StoredFile[]> {
    const files = this.#level(folder).flatMap((entry) =>
      entry.name.endsWith('/')
        ? this.#level(`${folder}/${entry.name}`).map(({ name, size }) => ({ name: entry.name + name, size }))
        : entry,
    )
    return Promise.resolve(files)
  }

  /** A restore reads thousands of small ranges of one pack side by side, so readers share a descriptor. */
  *read(name: string, offset: number, length: number, reading?: Reading): Generator<Buffer> {
    const file = this.#beingRead.get(name) ?? { fd: openToRead(join(this.location, name)), readers: 0 }
    this.#beingRead.set(name, file)
    file.readers++
    try {
      yield* readRange(file.fd, offset, offset + length, reading)
    } catch (error) {
      throw withPath(error, join(this.location, name))
    } finally {
      file.readers--
      if (file.readers === 0) {
        this.#beingRead.delete(name)
        fs.closeSync(file.fd)
      }
    }
  }

  async create(name: string): Promise<NewFile> {
    const path = join(this.location, name)
    await makeFolder(dirname(path))
    const file = new OutputFile(path)
    const finish = async (): Promise<void> => {
      await file.finish()
      await flushFolder(dirname(path))
    }
    return { write: (chunk) => file.write(chunk), finish, discard: () => file.discard() }
  }

  async remove(names: string[]): Promise<void> {
    const paths = names.map((name) => join(this.location, name))
    for (const path of paths) removeFile(path)
    for (const folder of unique(paths.map(dirname)).filter(statOf)) await flushFolder(folder)
  }

  #level(folder: string): StoredFile[] {
    return listFolder(join(this.location, folder)).flatMap(({ name }) => {
      const stats = statOf(join(this.location, folder, name))
      return stats ? { name: stats.isDirectory() ? `${name}/` : name, size: stats.size } : []
    })
  }
}
