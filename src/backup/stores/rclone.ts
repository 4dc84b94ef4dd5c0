import { spawn } from 'node:child_process'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { type Chunks, collect, concat, drain } from '../../system/chunks.js'
import { hasCode, PackError } from '../../system/errors.js'
import { interrupted } from '../../system/job.js'
import { readRange } from '../../system/read.js'
import { Spool } from '../../system/spool.js'
import type { NewFile, Store, StoredFile } from './store.js'

/** Defaults that the user's own environment overrides. They bound how long a dead server is waited for. */
const SETTINGS = {
  RCLONE_RETRIES: '1',
  RCLONE_LOW_LEVEL_RETRIES: '3',
  RCLONE_CONTIMEOUT: '15s',
  RCLONE_TIMEOUT: '60s',
  RCLONE_ASK_PASSWORD: 'false',
  RCLONE_BUFFER_SIZE: '1M',
  // A rotten block of a crypt remote then reads as zeros, which our checksums find, and the rest stays readable.
  RCLONE_CRYPT_PASS_BAD_BLOCKS: 'true',
}
/** Settings that would put other text into a file's bytes, hide files or errors, or skip a write. */
const INTERFERING =
  /^RCLONE_(?:PROGRESS|VERBOSE|LOG|STATS|SYSLOG|USE_JSON|DRY_RUN|INTERACTIVE|FILTER|INCLUDE|EXCLUDE|FILES_FROM|M(?:IN|AX)_(?:AGE|SIZE))/i
const FOLDER_NOT_FOUND = 3
/** Damage to a file rather than a failure of the remote. The read ends there, as if the file did. */
const UNDECRYPTABLE = /failed to authenticate decrypted block|bad magic string|bad block header/

export function rcloneProgram(): string {
  return process.env.DSH_PACK_RCLONE || 'rclone'
}

export function missingRclone(location: string): PackError {
  return new PackError(
    'no-rclone',
    `${location} needs the rclone program, which is not on the PATH.`,
    'Install it: `winget install Rclone.Rclone`, `brew install rclone`, `apt install rclone`, or see rclone.org/install.',
  )
}

/** Runs the rclone program once for each operation. Its configuration, and so every secret, stays with rclone. */
export class RcloneStore implements Store {
  readonly location: string
  readonly isRemote = true
  readonly #remote: string
  readonly #signal: AbortSignal | undefined

  constructor(remote: string, signal: AbortSignal | undefined) {
    this.location = `rclone:${remote}`
    this.#remote = remote
    this.#signal = signal
  }

  listTop(): Promise<StoredFile[]> {
    return this.#list('', [])
  }

  list(folder: string): Promise<StoredFile[]> {
    return this.#list(folder, ['--recursive', '--max-depth=2', '--files-only', '--fast-list'])
  }

  read(name: string, offset: number, length: number): Chunks {
    return this.#run(['cat', `--offset=${offset}`, `--count=${length}`], name)
  }

  /** The file is gathered locally, because with its size known it goes up in one request. */
  create(name: string): Promise<NewFile> {
    const spool = new Spool()
    const finish = async (): Promise<void> => {
      await drain(this.#run(['rcat', `--size=${spool.size}`], name, { input: readRange(spool.fd, 0, spool.size) }))
      spool.close()
    }
    return Promise.resolve({
      write: (chunk) => spool.write(chunk),
      finish,
      discard: () => Promise.resolve(spool.close()),
    })
  }

  /** It also runs after an interruption, to release the lock. */
  async remove(names: string[]): Promise<void> {
    if (names.length === 0) return
    const input = [Buffer.from(names.join('\n'))]
    await drain(this.#run(['delete', '--files-from-raw=-', '--no-traverse'], '', { input, abortable: false }))
  }

  async #list(folder: string, flags: string[]): Promise<StoredFile[]> {
    const output = await collect(this.#run(['lsf', '--format=sp', ...flags], folder, { tolerated: FOLDER_NOT_FOUND }))
    return [...output.toString().matchAll(/^(-?\d+);(.*?)\r?$/gm)].map(([, size, name]) => ({
      name: name!,
      size: Number(size),
    }))
  }

  async *#run(
    args: string[],
    name: string,
    { input = [], tolerated = 0, abortable = true }: { input?: Chunks; tolerated?: number; abortable?: boolean } = {},
  ): AsyncGenerator<Buffer> {
    const path = name === '' || /[:/]$/.test(this.#remote) ? this.#remote + name : `${this.#remote}/${name}`
    const child = spawn(rcloneProgram(), [...args, '--quiet', '--', path], {
      env: {
        ...SETTINGS,
        ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !INTERFERING.test(name))),
      },
      signal: abortable ? this.#signal : undefined,
      windowsHide: true,
    })
    const ended = new Promise<number | Error | null>((resolve) => child.on('error', resolve).on('close', resolve))
    const complaint = text(child.stderr).catch(() => '')
    // If rclone stops reading, its status says why.
    pipeline(concat(input), child.stdin).catch(() => {})
    try {
      yield* child.stdout as AsyncIterable<Buffer>
      const status = await ended
      if (status === 0 || status === tolerated || (args[0] === 'cat' && UNDECRYPTABLE.test(await complaint))) return
      throw this.#failure(status, await complaint)
    } finally {
      child.kill()
    }
  }

  #failure(status: number | Error | null, complaint: string): PackError {
    if (hasCode(status, 'ENOENT')) return missingRclone(this.location)
    if (hasCode(status, 'ABORT_ERR')) return interrupted()
    const cause =
      status instanceof Error
        ? status.message
        : (complaint.trim().split('\n').at(-1) ?? '').replace(/^[\d/]+ [\d:]+ /, '')
    return new PackError(
      'remote',
      `rclone failed on ${this.location}: ${cause || `status ${status}`}`,
      'Check the remote with `rclone lsd`, and run the command again.',
    )
  }
}
