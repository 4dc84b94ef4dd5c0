import fs from 'node:fs'
import { promisify } from 'node:util'
import { awaitedLater, mapConcurrently } from './concurrency.js'
import { hasCode } from './errors.js'
import { statOf } from './read.js'
import { runProgram } from './run-program.js'

/** Makes a folder's entries outlast a power cut. Windows cannot flush a folder, and NTFS journals them itself. */
export async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return
  const fd = fs.openSync(folder, 'r')
  try {
    await promisify(fs.fsync)(fd)
  } catch (error) {
    if (!hasCode(error, 'EINVAL', 'ENOTSUP')) throw error
  } finally {
    fs.closeSync(fd)
  }
}

/** ext4, XFS, Btrfs, F2FS, ZFS, overlay and tmpfs. On FUSE and network mounts syncfs may do nothing. */
const HONOUR_SYNCFS = new Set([0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x794c7630, 0x01021994])
const SYNC_PROGRAM = '/bin/sync'
const MANY_FILES = 64
const HEAD_START_BYTES = 48 * 1024 * 1024

/** Flushes one batch of work. For thousands of files, one flush of their disk is several times faster than one each. */
export class Flusher {
  /** Whether the caller flushes each file that it writes. */
  readonly eachFile: boolean
  readonly #disks: string[]
  #headStart: Promise<unknown> | undefined
  #unflushed = 0

  /** `tops` are folders that between them lie on every disk that is written to. */
  constructor(tops: string[], fileCount: number) {
    const byDevice = new Map(tops.map((top) => [statOf(top)?.dev, top]))
    byDevice.delete(undefined)
    this.#disks = [...byDevice.values()]
    this.eachFile = !(
      process.platform === 'linux' &&
      fileCount > MANY_FILES &&
      statOf(SYNC_PROGRAM) &&
      this.#disks.every((disk) => HONOUR_SYNCFS.has(fs.statfsSync(disk).type))
    )
  }

  /** Has the disk work while we do, which leaves little for `flush`. */
  noteWritten(bytes: number): void {
    this.#unflushed += bytes
    if (this.eachFile || this.#headStart || this.#unflushed < HEAD_START_BYTES) return
    this.#unflushed = 0
    this.#headStart = awaitedLater(this.#takeHeadStart())
  }

  /** One that fails stays in `#headStart`, for `flush` to find. */
  async #takeHeadStart(): Promise<void> {
    await this.#flushDisks()
    this.#headStart = undefined
  }

  async flush(folders: Iterable<string>): Promise<void> {
    if (this.eachFile) await mapConcurrently([...new Set(folders)].filter(statOf), 8, flushFolder)
    // A write error is reported once, so a head start that met one fails the flush.
    else await Promise.all([this.#headStart, this.#flushDisks()])
  }

  #flushDisks(): Promise<unknown> {
    return runProgram(SYNC_PROGRAM, ['-f', ...this.#disks])
  }
}
