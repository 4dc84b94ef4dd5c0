// The folders, the clock and the standing faults of one run.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { isWithin } from './disk.js'
import type { Conditions } from './job.js'
import { filesIn } from './root.js'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

const MEMORY_DISK = '/dev/shm'
const STATE_VARIABLES = ['XDG_STATE_HOME', 'LOCALAPPDATA']

export class World {
  readonly seed: number
  readonly folder: string
  readonly repository: string
  readonly trash: string
  /** Each name is a root, and its origin in the repository. */
  readonly origins: string[]
  readonly projects: string[]
  /** For each root, the prompts and replies that no undo has any business with. */
  readonly typedSinceRestore: Map<string, Set<string>>
  step = 0
  now = Date.UTC(2025, 0, 6, 12)
  /** How far the clock is from the truth. */
  clockError = 0
  /** The error code of each file or folder that jobs cannot read. */
  readonly unreadable = new Map<string, string>()
  /** Files of the repository that a sync tool has yet to deliver, and where they wait. */
  readonly late = new Map<string, string>()
  /** When the oldest of the late files and paused jobs began to wait. */
  waitingSince: number | undefined
  /** Counts what has been done to the repository behind the product's back. */
  disturbances = 0
  #names = 0
  #environment = STATE_VARIABLES.map((name) => [name, process.env[name]])

  constructor(seed: number) {
    const parent = process.platform === 'linux' && fs.existsSync(MEMORY_DISK) ? MEMORY_DISK : tmpdir()
    this.seed = seed
    this.folder = fs.realpathSync.native(fs.mkdtempSync(join(parent, 'dsh-pack-model-')))
    this.repository = this.at('repository')
    this.trash = this.at('trash')
    this.origins = ['a', 'b', 'c'].slice(0, 2 + (seed % 2))
    this.typedSinceRestore = new Map(this.origins.map((origin) => [origin, new Set()]))
    this.projects = [this.at('alpha'), this.at('项目')]
    for (const folder of [this.trash, this.at('scratch'), ...this.projects]) fs.mkdirSync(folder)
    for (const name of STATE_VARIABLES) process.env[name] = this.at('state')
  }

  close() {
    for (const [name, value] of this.#environment) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
    remove(this.folder)
  }

  at(...names: string[]) {
    return join(this.folder, ...names)
  }

  rootOf(origin: string) {
    return this.at(`root-${origin}`)
  }

  /** A path that nothing has yet. */
  scratch() {
    return this.at('scratch', String(this.#names++))
  }

  /** For the list of steps. */
  nameOf(path: string) {
    return relative(this.folder, path).replace(/sessions.--.*?--[\\/]/, '')
  }

  storedFiles(origin: string) {
    return filesIn(join(this.repository, origin))
  }

  hasLateFiles(origin: string) {
    return [...this.late.keys()].some((path) => isWithin(join(this.repository, origin), path))
  }

  write(path: string, bytes: Buffer | string) {
    fs.mkdirSync(dirname(path), { recursive: true })
    fs.writeFileSync(path, bytes)
    fs.utimesSync(path, new Date(this.now), new Date(this.now))
  }

  conditions(changes: Partial<Conditions> = {}): Conditions {
    const { folder, repository, trash, unreadable, now } = this
    return { world: folder, repository, trash, unreadable, now, seed: `${this.seed}/${this.step}`, ...changes }
  }
}

/** `rmSync` does nothing to a path that is not ASCII in some versions of Node on Windows. */
export function remove(path: string) {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false })
  if (!stats) return
  if (!stats.isDirectory()) return fs.unlinkSync(path)
  for (const name of fs.readdirSync(path)) remove(join(path, name))
  fs.rmdirSync(path)
}
