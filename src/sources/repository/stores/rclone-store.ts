import { posix } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { msg } from '../../../messages/message.js'
import { type Chunks, drain } from '../../../system/chunks.js'
import { PackError } from '../../../system/errors.js'
import { readRange } from '../../../system/read.js'
import { Spool } from '../../../system/spool.js'
import { RcloneFailure, refuseOldRclone, runRclone } from './rclone.js'
import { type NewFile, putFile, type Store, type StoredFile } from './store.js'

/** rclone repeats a request by itself, but not one whose body is under way. We wait this long before each new try. */
const RETRY_PAUSES_MS = [500, 3000]
/** How long after an interruption files may still be removed, to release the lock. */
const CLEAR_UP_MS = 3000
const FOLDER_NOT_FOUND = 3
/** Damage to a file rather than a failure of the remote. rclone gives it no status of its own. */
const UNDECRYPTABLE =
  /failed to authenticate decrypted block|bad magic string|bad block header|too short to be encrypted/

/**
 * Runs rclone once for each operation. It is always given a folder, ending in a slash, and the names of files on its
 * input: for any other path it spends a request on asking whether that is a file.
 */
export class RcloneStore implements Store {
  readonly location: string
  readonly isRemote = true
  readonly #remote: string
  readonly #signal: AbortSignal | undefined
  readonly #clearUpSignal: AbortSignal | undefined
  #isKnownToExist = false

  private constructor(remote: string, signal: AbortSignal | undefined) {
    this.location = `rclone:${remote}`
    this.#remote = remote
    this.#signal = signal
    this.#clearUpSignal = signal && delayed(signal, CLEAR_UP_MS)
  }

  static async open(remote: string, signal: AbortSignal | undefined): Promise<RcloneStore> {
    const store = new RcloneStore(remote, signal)
    await refuseOldRclone({ location: store.location, signal })
    return store
  }

  listTop(): Promise<StoredFile[]> {
    return this.#list('.', [])
  }

  list(folder: string): Promise<StoredFile[]> {
    return this.#list(folder, ['--recursive', '--max-depth=2', '--files-only', '--fast-list'])
  }

  async *read(name: string, offset: number, length: number): AsyncGenerator<Buffer> {
    let received = 0
    for (let tries = 0; received < length; tries++) {
      const receivedBefore = received
      try {
        for await (const chunk of this.#cat(name, offset + received, length - received)) {
          received += chunk.length
          yield chunk
        }
        // To rclone, a file that is not there is nothing to print.
        if (received === receivedBefore && (await this.#sizeOf(name)) > offset + received) throw this.#noBytes(name)
        return
      } catch (error) {
        if (!(error instanceof RcloneFailure)) throw error
        if (UNDECRYPTABLE.test(error.complaint)) throw this.#fileError('EIO', name, error)
        if (received > receivedBefore) await this.#pauseOrThrow(error, tries)
        else if (await this.#endsBefore(name, offset + received)) return
        else throw error
      }
    }
  }

  /** The file is gathered locally, so that it goes up in one request and can be sent again. */
  create(name: string): Promise<NewFile> {
    const spool = new Spool()
    const finish = async (): Promise<void> => {
      await this.#upload(name, spool)
      spool.close()
    }
    return Promise.resolve({
      write: (chunk) => spool.write(chunk),
      finish,
      discard: () => Promise.resolve(spool.close()),
    })
  }

  touch(name: string): Promise<void> {
    return putFile(this, name, [])
  }

  async remove(names: string[]): Promise<void> {
    if (names.length === 0) return
    const top = commonFolder(names)
    const below = top === '.' ? names : names.map((name) => name.slice(top.length + 1))
    // rclone looks before it deletes: at each file, or at each folder on the way to them.
    const folders = new Set(['.', ...below.map((name) => posix.dirname(name))])
    const lookUp = names.length > folders.size ? [] : ['--no-traverse']
    const input = [Buffer.from(below.join('\n'))]
    try {
      await drain(this.#run(['delete', '--files-from-raw=-', ...lookUp], `${top}/`, input, this.#clearUpSignal))
    } catch (error) {
      if (!isFolderMissing(error)) throw error
    }
  }

  async #upload(name: string, spool: Spool): Promise<void> {
    for (let tries = 0; ; tries++) {
      const flags = this.#isKnownToExist ? ['--s3-no-check-bucket'] : []
      try {
        await drain(this.#run(['rcat', `--size=${spool.size}`, ...flags], name, readRange(spool.fd, 0, spool.size)))
        this.#isKnownToExist = true
        return
      } catch (error) {
        await this.#pauseOrThrow(error, tries)
      }
    }
  }

  async #pauseOrThrow(error: unknown, tries: number): Promise<void> {
    const pause = RETRY_PAUSES_MS[tries]
    if (!(error instanceof RcloneFailure) || pause === undefined) throw error
    // After an interruption, the next try reports it.
    await sleep(pause, undefined, { signal: this.#signal }).catch(() => {})
  }

  #cat(name: string, offset: number, length: number): AsyncGenerator<Buffer> {
    const args = ['cat', `--offset=${offset}`, `--count=${length}`, '--files-from-raw=-', '--no-traverse']
    return this.#run(args, `${posix.dirname(name)}/`, [Buffer.from(posix.basename(name))])
  }

  /** A server refuses a range that starts past the end of the file. */
  async #endsBefore(name: string, offset: number): Promise<boolean> {
    return (await this.#sizeOf(name)) <= offset
  }

  async #sizeOf(name: string): Promise<number> {
    const files = await this.#list(posix.dirname(name), ['--files-only'])
    const file = files.find((each) => each.name === posix.basename(name))
    if (!file) throw this.#fileError('ENOENT', name)
    return file.size
  }

  async #list(folder: string, flags: string[]): Promise<StoredFile[]> {
    const chunks: Buffer[] = []
    try {
      for await (const chunk of this.#run(['lsf', '--format=sp', ...flags], `${folder}/`)) chunks.push(chunk)
    } catch (error) {
      // If some files were listed, it is a folder further down that was not found, and the list is incomplete.
      if (!isFolderMissing(error) || chunks.length > 0) throw error
    }
    if (chunks.length > 0) this.#isKnownToExist = true
    const lines = Buffer.concat(chunks)
      .toString()
      .matchAll(/^(-?\d+);(.*?)\r?$/gm)
    return [...lines].map(([, size, name = '']) => ({ name, size: Number(size) }))
  }

  #run(args: string[], name: string, input: Chunks = [], signal = this.#signal): AsyncGenerator<Buffer> {
    const top = /[:/]$/.test(this.#remote) ? this.#remote : `${this.#remote}/`
    const path = name === './' ? top : top + name
    return runRclone([...args, '--quiet', '--', path], { location: this.location, signal, input })
  }

  /** As a local file would fail, so that callers need not tell the stores apart. */
  #fileError(code: 'ENOENT' | 'EIO', name: string, cause?: Error): NodeJS.ErrnoException {
    const path = `${this.location}/${name}`
    return Object.assign(new Error(`${code}: ${path}`, { cause }), { code, path, syscall: 'read' })
  }

  #noBytes(name: string): PackError {
    return new PackError('remote', msg('repository.not-delivered', { location: this.location, name }))
  }
}

function isFolderMissing(error: unknown): boolean {
  return error instanceof RcloneFailure && error.status === FOLDER_NOT_FOUND
}

/** The deepest folder that holds all of these files; `.` for the top one. */
function commonFolder(names: string[]): string {
  let folder = posix.dirname(names[0] ?? '')
  while (folder !== '.' && !names.every((name) => name.startsWith(`${folder}/`))) folder = posix.dirname(folder)
  return folder
}

/** Aborts this long after `signal` does. */
function delayed(signal: AbortSignal, ms: number): AbortSignal {
  const controller = new AbortController()
  signal.addEventListener('abort', () => setTimeout(() => controller.abort(), ms).unref(), { once: true })
  return controller.signal
}
