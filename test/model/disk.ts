// Stands between the product and the file system, to make calls fail and to see what they touch.
import fs from 'node:fs'
import { join, sep } from 'node:path'

/** After a kill every later call fails too. A disk that is full stays full. The others strike once. */
export type FaultKind = 'kill' | 'ENOSPC' | 'EIO' | 'EACCES'

/** The nth file call of a job, or the nth that changes something. */
export interface Moment {
  nth: number
  of: 'calls' | 'changes'
}

export interface DiskConditions {
  /** Calls outside this folder are left alone. */
  world: string
  repository: string
  /** Gets a copy of each file that is removed from the repository. */
  trash: string
  /** The error code of each file or folder that cannot be read. */
  unreadable: Map<string, string>
  fault?: Moment & { kind: FaultKind }
  pause?: Moment
}

const READS = ['readSync', 'readvSync', 'readFileSync', 'readdirSync']
const LOOKS = ['statSync', 'lstatSync', 'fstatSync']
const WRITES = ['writeSync', 'writevSync', 'writeFileSync', 'appendFileSync', 'mkdirSync', 'linkSync', 'copyFileSync']
const REMOVALS = ['unlinkSync', 'rmSync', 'renameSync']
const OTHER_CHANGES = ['rmdirSync', 'utimesSync', 'chmodSync', 'ftruncateSync', 'fsync']

export function isWithin(folder: string, path: string) {
  return path === folder || path.startsWith(folder + sep)
}

function systemError(code: string, syscall: string, path: string) {
  return Object.assign(new Error(`${code}: made to fail, ${syscall} '${path}'`), { code, syscall, path })
}

/** What one job sees of the disk. */
export class Disk {
  /** The path of the first call that the fault struck. */
  struck: string | undefined
  readonly filesRead = new Set<string>()
  conditions: DiskConditions
  #onPause: () => void
  #counts = { calls: 0, changes: 0 }
  #open = new Map<number, { path: string; isWritten: boolean }>()

  constructor(conditions: DiskConditions, onPause: () => void) {
    this.conditions = conditions
    this.#onPause = onPause
  }

  /** Moments are counted from here on. */
  changeConditions(conditions: DiskConditions) {
    this.conditions = conditions
    this.#counts = { calls: 0, changes: 0 }
  }

  call(name: string, args, original) {
    if (name === 'closeSync') return this.#close(args[0])
    const path = typeof args[0] === 'number' ? this.#open.get(args[0])?.path : String(args[0])
    if (path === undefined || !isWithin(this.conditions.world, path)) return original(...args)

    const opensToWrite = name === 'openSync' && /[wa+]/.test(String(args[1]))
    const needsSpace = opensToWrite || WRITES.includes(name)
    const isChange = needsSpace || REMOVALS.includes(name) || OTHER_CHANGES.includes(name)
    this.#counts.calls++
    if (isChange) this.#counts.changes++
    if (this.#hasReached(this.conditions.pause)) this.#onPause()
    this.#strike(name, path, needsSpace)
    if (!isChange) this.#refuseUnreadable(name, path)

    if (READS.includes(name) && name !== 'readdirSync') this.filesRead.add(path)
    if (REMOVALS.includes(name)) this.#keepInTrash(path)
    // No power is cut here, and a flush that takes no time keeps the order of events the same in each run.
    if (name === 'fsync') return process.nextTick(args[1], null)
    const result = original(...args)
    if (name === 'openSync') this.#open.set(result, { path, isWritten: opensToWrite })
    return result
  }

  #hasReached(moment: Moment | undefined) {
    return moment !== undefined && this.#counts[moment.of] >= moment.nth
  }

  #strike(name: string, path: string, needsSpace: boolean) {
    const { fault } = this.conditions
    if (!fault || !this.#hasReached(fault)) return
    if (fault.kind === 'ENOSPC' && !needsSpace) return
    const lasts = fault.kind === 'kill' || fault.kind === 'ENOSPC'
    if (this.struck && !lasts) return
    this.struck ??= path
    throw systemError(fault.kind === 'kill' ? 'EIO' : fault.kind, name, path)
  }

  /** A file that is not ours does not open. One on a bad sector opens, and fails when it is read. */
  #refuseUnreadable(name: string, path: string) {
    const code = this.conditions.unreadable.get(path)
    if (!code) return
    if (READS.includes(name) || (name === 'openSync' && code === 'EACCES')) throw systemError(code, name, path)
  }

  #keepInTrash(path: string) {
    const { repository, trash } = this.conditions
    if (!isWithin(repository, path)) return
    const stats = fs.statSync(path, { throwIfNoEntry: false })
    if (!stats?.isFile()) return
    const copy = join(trash, encodeURIComponent(path.slice(repository.length + 1)))
    fs.writeFileSync(copy, fs.readFileSync(path))
    fs.utimesSync(copy, stats.atime, stats.mtime)
  }

  /** The repository's files are dated by the job's clock, right or wrong. */
  #close(fd: number) {
    const file = this.#open.get(fd)
    this.#open.delete(fd)
    if (file?.isWritten && isWithin(this.conditions.repository, file.path)) fs.futimesSync(fd, new Date(), new Date())
    fs.closeSync(fd)
  }
}

let current: Disk | undefined

/** Sends this thread's file calls through a disk, or through none. */
export function useDisk(disk: Disk | undefined) {
  current = disk
}

for (const name of ['openSync', 'closeSync', ...READS, ...LOOKS, ...WRITES, ...REMOVALS, ...OTHER_CHANGES]) {
  const original = fs[name]
  fs[name] = (...args) => {
    const disk = current
    if (!disk) return original(...args)
    // The calls that this one makes in turn are not the job's.
    current = undefined
    try {
      return disk.call(name, args, original)
    } finally {
      current = disk
    }
  }
}
