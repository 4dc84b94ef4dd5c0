// Records a job once, and gives the states in which a power cut could have left its folder.
//
// It grants only what POSIX does. A file's bytes are safe once the file is flushed, and a name once its folder is;
// `sync -f` flushes a whole disk. Each file and folder may otherwise be as it was at any moment since its last flush,
// whatever became of the others.
import childProcess from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join, relative } from 'node:path'
import { watchFileOperations } from './file-operations.js'
import { remove } from './files.js'

/** What an inode held from some moment on. */
interface Version {
  from: number
  mtimeMs: number
  bytes?: Buffer
  entries?: Map<string, Inode>
}

interface Inode {
  /** It is kept open, so that its number is not used again. */
  fd: number
  /** The last that it was seen at. */
  path: string
  device: number
  mode: number
  isFolder: boolean
  lastSeen?: string
  versions: Version[]
  /** From the moment `ended` on, the version with this index is safe. */
  flushes: { ended: number; version: number }[]
}

export interface PowerCut {
  /** For the message of a failed test. */
  label: string
  /** The job had already reported success. */
  isAfterSuccess: boolean
  /** Puts the folder into this state. */
  apply(): void
}

export interface PowerCutOptions {
  /** How many of the cuts during the job to return at most, evenly spread. */
  limit?: number
  seed?: number
  /** Treats a flush as if the job had left it out. It is given a path within the folder, or `sync -f`. */
  ignoreFlush?: (what: string) => boolean
}

class Recording {
  /** What was about to happen at each moment. */
  readonly moments: string[] = []
  readonly inodes = new Map<number, Inode>()
  readonly top: Inode
  readonly #base: string

  constructor(base: string) {
    this.#base = base
    this.top = this.#look(base)
    this.startFlush([...this.inodes.values()])()
  }

  addMoment(label: string) {
    this.#look(this.#base)
    this.moments.push(label)
  }

  /** A flush covers what was there when it started. Returns what to call when it has ended. */
  startFlush(inodes: Inode[]) {
    const versions = inodes.map((inode) => inode.versions.length - 1)
    return () =>
      inodes.forEach((inode, at) => inode.flushes.push({ ended: this.moments.length, version: versions[at] }))
  }

  #look(path: string): Inode {
    const stats = fs.statSync(path)
    const inode = this.inodes.get(stats.ino) ?? this.#add(path, stats)
    inode.path = path
    const names = inode.isFolder ? fs.readdirSync(path) : undefined
    const entries = names && new Map(names.map((name) => [name, this.#look(join(path, name))]))
    const seen = entries
      ? [...entries].map(([name, { fd }]) => `${name}/${fd}`).join()
      : `${stats.size}:${stats.mtimeMs}`
    if (seen !== inode.lastSeen) {
      const bytes = entries ? undefined : fs.readFileSync(path)
      inode.versions.push({ from: this.moments.length, mtimeMs: stats.mtimeMs, bytes, entries })
    }
    inode.lastSeen = seen
    return inode
  }

  #add(path: string, stats: fs.Stats): Inode {
    const isFolder = stats.isDirectory()
    const empty = {
      from: 0,
      mtimeMs: stats.mtimeMs,
      ...(isFolder ? { entries: new Map() } : { bytes: Buffer.alloc(0) }),
    }
    const fd = fs.openSync(path, 'r')
    const inode = { fd, path, device: stats.dev, mode: stats.mode, isFolder, versions: [empty], flushes: [] }
    this.inodes.set(stats.ino, inode)
    return inode
  }
}

async function record(base: string, job: () => Promise<unknown>, ignoreFlush: (what: string) => boolean) {
  const recording = new Recording(base)
  const stop = watchFileOperations((name: string, args: unknown[]) => {
    const paths = args.filter((arg) => typeof arg === 'string' && arg.startsWith(base))
    if (name !== 'fsync') recording.addMoment([name, ...paths.map((path) => relative(base, path))].join(' '))
  })
  const flushing = (what: string, choose: () => Inode[], callback: (...results: unknown[]) => void) => {
    const end = recording.startFlush(ignoreFlush(what) ? [] : choose())
    return (error: unknown, ...results: unknown[]) => {
      if (!error) end()
      callback(error, ...results)
    }
  }

  const { fsync } = fs
  fs.fsync = (fd, callback) => {
    recording.addMoment('fsync')
    const inode = recording.inodes.get(fs.fstatSync(fd).ino)
    fsync(fd, inode ? flushing(relative(base, inode.path), () => [inode], callback) : callback)
  }
  const { execFile } = childProcess
  childProcess.execFile = (program, args, options, callback) => {
    if (!program.endsWith('/sync') || args[0] !== '-f') return execFile(program, args, options, callback)
    recording.addMoment('sync -f')
    const devices = args.slice(1).map((path) => fs.statSync(path).dev)
    const onThoseDisks = () => [...recording.inodes.values()].filter(({ device }) => devices.includes(device))
    return execFile(program, args, options, flushing('sync -f', onThoseDisks, callback))
  }
  syncBuiltinESMExports()

  try {
    await job()
    recording.addMoment('anything else')
    return recording
  } finally {
    childProcess.execFile = execFile
    syncBuiltinESMExports()
    stop()
    for (const { fd } of recording.inodes.values()) fs.closeSync(fd)
  }
}

/** Chooses an inode's version, between the last that is safe and the newest. */
type Fate = (inode: Inode, safe: number, newest: number) => number

function fates(seed: number): Record<string, Fate> {
  let state = seed
  const below = (bound: number) => {
    state = (state * 48271) % 2147483647
    return state % bound
  }
  return {
    'nothing that was not flushed': (_, safe) => safe,
    'names, but no bytes that were not flushed': ({ isFolder }, safe, newest) => (isFolder ? newest : safe),
    'all or nothing of each file and folder': (_, safe, newest) => (below(2) === 0 ? safe : newest),
    'some of each file and folder': (_, safe, newest) => safe + below(newest - safe + 1),
  }
}

/** The version of each inode that can be reached. */
function survivors(top: Inode, moment: number, fate: Fate) {
  const chosen = new Map<Inode, Version>()
  const visit = (inode: Inode) => {
    if (chosen.has(inode)) return
    const safe = Math.max(0, ...inode.flushes.filter(({ ended }) => ended <= moment).map(({ version }) => version))
    const newest = inode.versions.findLastIndex(({ from }) => from <= moment)
    const version = inode.versions[fate(inode, safe, newest)]
    chosen.set(inode, version)
    version.entries?.forEach(visit)
  }
  visit(top)
  return chosen
}

function rebuild(base: string, top: Inode, chosen: Map<Inode, Version>) {
  const written = new Map<Inode, string>()
  const put = (path: string, inode: Inode) => {
    const { entries, bytes, mtimeMs } = chosen.get(inode)
    if (entries) {
      fs.mkdirSync(path, { mode: inode.mode })
      for (const [name, child] of entries) put(join(path, name), child)
    } else if (written.has(inode)) fs.linkSync(written.get(inode), path)
    else {
      fs.writeFileSync(path, bytes, { mode: inode.mode })
      fs.utimesSync(path, new Date(), Math.round(mtimeMs) / 1000)
      written.set(inode, path)
    }
  }
  remove(base)
  put(base, top)
}

/**
 * Runs `job`, which must succeed, and returns the distinct states of the folder `base` after a power cut at any of its
 * file operations or just after its end. The folder may hold only files and folders. Not for Windows.
 */
export async function recordPowerCuts(
  base: string,
  job: () => Promise<unknown>,
  { limit = Infinity, seed = 1, ignoreFlush = () => false }: PowerCutOptions = {},
): Promise<PowerCut[]> {
  const { top, moments } = await record(base, job, ignoreFlush)
  const allFates = Object.entries(fates(seed))
  const cuts = new Map<string, PowerCut>()
  for (const [moment, next] of moments.entries()) {
    const isAfterSuccess = moment === moments.length - 1
    for (const [kept, fate] of allFates) {
      const chosen = survivors(top, moment, fate)
      const key = [
        isAfterSuccess,
        ...[...chosen].map(([inode, version]) => `${inode.fd}@${inode.versions.indexOf(version)}`),
      ].join()
      const label = `power cut ${moment}, before ${next}, keeping ${kept}`
      if (!cuts.has(key)) cuts.set(key, { label, isAfterSuccess, apply: () => rebuild(base, top, chosen) })
    }
  }
  const stride = Math.max(1, Math.ceil(cuts.size / limit))
  return [...cuts.values()].filter(({ isAfterSuccess }, index) => isAfterSuccess || index % stride === 0)
}
