import fs from 'node:fs'
import { dirname, join } from 'node:path'
import type { Reading } from '../../../system/chunks.js'
import { unique } from '../../../system/collections.js'
import { attempt, withPath } from '../../../system/errors.js'
import { flushFolder } from '../../../system/flush.js'
import { listFolder, openToRead, readRange, statOf } from '../../../system/read.js'
import { rename } from '../../../system/rename.js'
import { makeFolder, OutputFile, PRIVATE_FILE, removeFile } from '../../../system/write.js'
import { type NewFile, PENDING, type Store, type StoredFile } from './store.js'

/** Well within the number of files that every system lets Node open. */
const MAX_HELD_FILES = 2000

interface SharedFile {
  name: string
  fd: number
  readers: number
}

export class LocalStore implements Store {
  readonly location: string
  readonly isRemote = false
  readonly #beingRead = new Map<string, SharedFile>()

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

  *read(name: string, offset: number, length: number, reading?: Reading): Generator<Buffer> {
    const file = this.#open(name)
    try {
      yield* readRange(file.fd, offset, offset + length, reading)
    } catch (error) {
      throw withPath(error, join(this.location, name))
    } finally {
      this.#close(file)
    }
  }

  hold(names: string[]): () => void {
    // What does not open now is reported by whoever reads it.
    const files = names.slice(0, MAX_HELD_FILES).flatMap((name) => attempt(() => this.#open(name)) ?? [])
    return () => {
      for (const file of files.splice(0)) this.#close(file)
    }
  }

  /** The file gets its name only when it is whole and flushed. */
  async create(name: string): Promise<NewFile> {
    const path = join(this.location, name)
    await makeFolder(dirname(path))
    const file = new OutputFile(`${path}${PENDING}`)
    const finish = async (): Promise<void> => {
      await file.finish()
      await rename(file.path, path)
      await flushFolder(dirname(path))
    }
    const discard = async (): Promise<void> => {
      await file.discard()
      removeFile(path)
    }
    return { write: (chunk) => file.write(chunk), finish, discard }
  }

  /** An empty file has no part that could be missing. */
  async touch(name: string): Promise<void> {
    const path = join(this.location, name)
    await makeFolder(dirname(path))
    fs.closeSync(fs.openSync(path, 'a', PRIVATE_FILE))
    await flushFolder(dirname(path))
  }

  async remove(names: string[]): Promise<void> {
    const paths = names.map((name) => join(this.location, name))
    for (const path of paths) removeFile(path)
    for (const folder of unique(paths.map(dirname)).filter(statOf)) await flushFolder(folder)
  }

  /** A restore reads thousands of small ranges of one pack side by side, so readers share a descriptor. */
  #open(name: string): SharedFile {
    const file = this.#beingRead.get(name) ?? { name, fd: openToRead(join(this.location, name)), readers: 0 }
    this.#beingRead.set(name, file)
    file.readers++
    return file
  }

  #close(file: SharedFile): void {
    file.readers--
    if (file.readers > 0) return
    this.#beingRead.delete(file.name)
    fs.closeSync(file.fd)
  }

  #level(folder: string): StoredFile[] {
    return listFolder(join(this.location, folder)).flatMap(({ name }) => {
      const stats = statOf(join(this.location, folder, name))
      return stats ? { name: stats.isDirectory() ? `${name}/` : name, size: stats.size } : []
    })
  }
}
