import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { borrowBuffer, CHUNK_BYTES, returnBuffer } from './buffers.js'
import type { Chunks } from './chunks.js'
import { awaitedLater } from './concurrency.js'
import { hasCode } from './errors.js'
import { flushFolder } from './flush.js'
import { mayBeHeld, retryDelays } from './held-files.js'
import type { Job } from './job.js'
import { listFolder, statOf, unlessMissing } from './read.js'
import { rename } from './rename.js'

export const PRIVATE_FILE = 0o600
export const PRIVATE_FOLDER = 0o700

/** A larger chunk is worth a system call. */
const MAX_GATHERED_BYTES = 64 * 1024
const WRITE_BACK_BYTES = 16 * 1024 * 1024

/** A new file, written in order. It fails if the file exists. It keeps no chunk, so transient ones will do. */
export class OutputFile {
  size = 0
  readonly path: string
  #openFd: number | undefined
  /** Holds the bytes from `#written` to `size`. */
  #gathered: Buffer | undefined
  #written = 0
  #writtenBack = 0
  #writingBack: Promise<void> | undefined

  constructor(path: string, mode = PRIVATE_FILE) {
    this.path = path
    this.#openFd = fs.openSync(path, 'wx', mode)
  }

  get #fd(): number {
    if (this.#openFd === undefined) throw new Error(`${this.path} was used after it was closed.`)
    return this.#openFd
  }

  write(chunk: Buffer): void {
    const held = this.size - this.#written
    if (chunk.length > MAX_GATHERED_BYTES || held + chunk.length > CHUNK_BYTES) this.#writeGathered(chunk)
    else {
      this.#gathered ??= borrowBuffer()
      this.#gathered.set(chunk, held)
    }
    this.size += chunk.length
    // The disk works while we do, which leaves little for the last flush.
    if (this.#writingBack || this.#written - this.#writtenBack < WRITE_BACK_BYTES) return
    this.#writtenBack = this.#written
    this.#writingBack = awaitedLater(this.#writeBack())
  }

  /** One that fails stays in `#writingBack`, for `finish` to find. */
  async #writeBack(): Promise<void> {
    await this.#flush()
    this.#writingBack = undefined
  }

  /** Closes the file, flushed unless the caller will flush it in another way. */
  async finish({ flush = true } = {}): Promise<fs.Stats> {
    this.#writeGathered()
    if (this.#writingBack) await this.#writingBack
    if (flush) await this.#flush()
    const stats = fs.fstatSync(this.#fd)
    this.#close()
    return stats
  }

  async discard(): Promise<void> {
    await this.#writingBack?.catch(() => {})
    this.#close()
    removeFile(this.path)
  }

  #writeGathered(next?: Buffer): void {
    const end = this.size + (next?.length ?? 0)
    let parts = this.#gathered ? [this.#gathered.subarray(0, this.size - this.#written)] : []
    if (next) parts.push(next)
    try {
      while (this.#written < end) {
        const count = fs.writevSync(this.#fd, parts)
        this.#written += count
        if (this.#written < end) parts = [Buffer.concat(parts).subarray(count)]
      }
    } catch (error) {
      throw Object.assign(error as Error, { path: this.path })
    }
  }

  async #flush(): Promise<void> {
    try {
      await promisify(fs.fsync)(this.#fd)
    } catch (error) {
      throw Object.assign(error as Error, { path: this.path })
    }
  }

  #close(): void {
    const fd = this.#openFd
    this.#openFd = undefined
    if (this.#gathered) returnBuffer(this.#gathered)
    this.#gathered = undefined
    if (fd !== undefined) fs.closeSync(fd)
  }
}

/** Writes a new file, and leaves none if it fails. */
export async function writeFile(
  path: string,
  chunks: Chunks,
  options: { mode?: number; flush?: boolean; job?: Job } = {},
): Promise<fs.Stats> {
  const file = new OutputFile(path, options.mode)
  try {
    for await (const chunk of chunks) {
      file.write(chunk)
      await options.job?.advance(chunk.length)
    }
    return await file.finish(options)
  } catch (error) {
    await file.discard()
    throw error
  }
}

/**
 * Puts a whole, flushed file at `path` or nothing. A file left at `temporary` by a crash is replaced. `confirm` is a
 * last check before the file shows.
 */
export async function writeAtomically(
  path: string,
  chunks: Chunks,
  { temporary = `${path}.tmp`, confirm }: { temporary?: string; confirm?: () => void } = {},
): Promise<fs.Stats> {
  removeFile(temporary)
  const stats = await writeFile(temporary, chunks)
  try {
    confirm?.()
    await rename(temporary, path)
  } catch (error) {
    removeFile(temporary)
    throw error
  }
  await flushFolder(dirname(path))
  return stats
}

/** The file is gone afterwards, or this throws. */
export function removeFile(path: string, platform = process.platform): void {
  removeWhenFree(() => fs.unlinkSync(path), platform)
}

/** Removes a file, or a folder and all that it holds. Links are not followed. */
export function removeTree(path: string, platform = process.platform): void {
  const stats = unlessMissing(() => fs.lstatSync(path))
  if (!stats?.isDirectory()) return removeFile(path, platform)
  for (const { name } of listFolder(path)) removeTree(join(path, name), platform)
  removeWhenFree(() => fs.rmdirSync(path), platform)
}

function removeWhenFree(remove: () => void, platform: NodeJS.Platform): void {
  for (const delay of retryDelays(platform)) {
    try {
      return unlessMissing(remove)
    } catch (error) {
      // A file that was removed while it was held stays in its folder until it is let go.
      if (!mayBeHeld(error) && !hasCode(error, 'ENOTEMPTY')) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delay)
    }
  }
  unlessMissing(remove)
}

export function removeIfEmpty(folder: string): void {
  try {
    // Windows would remove a link to a folder, whatever the folder holds.
    if (!fs.lstatSync(folder).isSymbolicLink()) fs.rmdirSync(folder)
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR')) throw error
  }
}

/** The folders that must be made for all of these to exist, parents first. */
export function missingFolders(folders: Iterable<string>): string[] {
  const seen = new Set<string>()
  const missing = new Set<string>()
  const visit = (folder: string): void => {
    if (seen.has(folder)) return
    seen.add(folder)
    const parent = dirname(folder)
    if (parent !== folder) visit(parent)
    if (missing.has(parent) || !statOf(folder)) missing.add(folder)
  }
  for (const folder of folders) visit(folder)
  return [...missing]
}

/** Makes a private folder and its parents so that they outlast a power cut, and returns those that were new. */
export async function makeFolder(folder: string): Promise<string[]> {
  const made = missingFolders([folder])
  if (made.length > 0) fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER })
  for (const each of made) await flushFolder(dirname(each))
  return made
}

/** Replaces a small file atomically, making its folder if need be. */
export async function saveFile(path: string, bytes: Buffer): Promise<void> {
  await makeFolder(dirname(path))
  await writeAtomically(path, [bytes])
}
