// Walks a root for its set-up, by names and links alone. Nothing is read here.
import fs from 'node:fs'
import { basename, join, posix } from 'node:path'
import { isCredentialPath, isInstalled, type NotSetup, whyNotSetup } from '../../dsh/setup.js'
import { isCredential } from '../../dsh/side-files.js'
import type { Text } from '../../messages/message.js'
import { attempt, reasonOf } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { segmentsBeneath } from '../../system/paths.js'
import { unlessMissing } from '../../system/read.js'
import { isSystemError } from '../../system/system-errors.js'
import { hasArchiveName } from '../file-kind.js'
import { isRepositoryMarker } from '../repository/format/repository.js'
import type { Choices } from './choices.js'

/** In one skill, or one other folder at the top of the root. */
export const MAX_FILES_IN_FOLDER = 10_000

export interface FoundFile {
  path: string
  /** Where its bytes are, with every link resolved. */
  real: string
  stats: fs.Stats
  /** Changes when its folder is deleted and made again. */
  folderId: string
  /** Where it points, if it is a link that is not followed. */
  link?: string
}

export interface PassedOver {
  path: string
  code: NotSetup | 'excluded' | 'backup' | 'too-many'
}

export interface FoundSetup {
  files: FoundFile[]
  passedOver: PassedOver[]
  unreadable: { path: string; reason: Text }[]
}

interface Place {
  path: string
  real: string
  /** The real path of the linked skill that it is in. */
  skill?: string
}

export async function findSetup(root: string, choices: Choices, job: Job): Promise<FoundSetup> {
  const walk = new Walk(fs.realpathSync.native(root), choices, job)
  await walk.folder({ path: '', real: walk.root }, fs.statSync(root))
  return walk.found
}

function isSkillEntry(path: string): boolean {
  return /^skills(?:\/[^/]+)?$/.test(path)
}

/** Counted against the limit as a whole. */
function isUnit(path: string): boolean {
  return path !== 'skills' && (isSkillEntry(path) || !path.includes('/'))
}

class Walk {
  readonly found: FoundSetup = { files: [], passedOver: [], unreadable: [] }
  readonly root: string
  readonly #choices: Choices
  readonly #job: Job
  #maxFiles = Infinity

  constructor(root: string, choices: Choices, job: Job) {
    this.root = root
    this.#choices = choices
    this.#job = job
  }

  async folder(place: Place, stats: fs.Stats): Promise<void> {
    const names = fs.readdirSync(place.real).sort()
    if (place.path !== '' && names.some(isRepositoryMarker)) return this.#passOver(place.path, 'backup')
    const folderId = `${stats.ino}:${Math.round(stats.birthtimeMs)}`
    for (const name of names) {
      const inner = { ...place, path: posix.join(place.path, name), real: join(place.real, name) }
      if (this.found.files.length > this.#maxFiles) return
      await (isUnit(inner.path) ? this.#unit(inner, folderId) : this.#entry(inner, folderId))
    }
  }

  async #unit(place: Place, folderId: string): Promise<void> {
    const { files } = this.found
    const before = files.length
    this.#maxFiles = this.#choices.of(place.path) === 'include' ? Infinity : before + MAX_FILES_IN_FOLDER
    await this.#entry(place, folderId)
    if (files.length > this.#maxFiles) {
      files.length = before
      this.#passOver(place.path, 'too-many')
    }
    this.#maxFiles = Infinity
  }

  async #entry(place: Place, folderId: string): Promise<void> {
    const { path } = place
    const reason = whyNotSetup(path)
    // DSH's own storages lie among those of plugins.
    if (reason && path !== 'storages') return this.#passOver(path, reason)
    if (this.#choices.excludesAll(path)) return this.#passOver(path, 'excluded')
    if (hasArchiveName(path)) return this.#passOver(path, 'backup')
    if (this.#job.isBreathDue) await this.#job.advance()
    try {
      const own = unlessMissing(() => fs.lstatSync(place.real))
      if (!own) return
      const target = own.isSymbolicLink() ? this.#follow(place) : place
      const stats = target && target !== place ? fs.statSync(target.real) : own
      if (!target) this.found.files.push({ ...place, stats, folderId, link: fs.readlinkSync(place.real) })
      else if (stats.isDirectory()) await this.folder(target, stats)
      else if (stats.isFile()) this.found.files.push({ ...target, stats, folderId })
    } catch (error) {
      if (!isSystemError(error)) throw error
      this.found.unreadable.push({ path, reason: reasonOf(error) })
    }
  }

  /** A link is followed to a file that is set-up anyway, and from `skills/` to anywhere that is safe. */
  #follow({ path, real: link, skill }: Place): Place | undefined {
    const real = attempt(() => fs.realpathSync.native(link))
    if (real === undefined || segmentsBeneath(real, this.root) || isCredentialPath(basename(real))) return undefined
    const inRoot = segmentsBeneath(this.root, real)?.join('/')
    if (inRoot !== undefined && (whyNotSetup(inRoot) || this.#choices.of(inRoot) === 'exclude')) return undefined
    if (isSkillEntry(path)) return isKeyFolder(real) ? undefined : { path, real, skill: real }
    const within = inRoot ?? (skill && segmentsBeneath(skill, real)?.join('/'))
    return within && !isInstalled(within) && fs.statSync(real).isFile() ? { path, real, skill } : undefined
  }

  #passOver(path: string, code: PassedOver['code']): void {
    this.found.passedOver.push({ path, code })
  }
}

/** Such as `~/.ssh`. */
function isKeyFolder(real: string): boolean {
  return basename(real).startsWith('.') && isCredential(basename(real))
}
