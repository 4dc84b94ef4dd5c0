// What a folder, a ZIP and a tar have in common: files by path, with no manifest to vouch for them.
import { posix } from 'node:path'
import { parseLogName } from '../../dsh/layout.js'
import { isCredentialPath, isInstalled } from '../../dsh/setup.js'
import { msg, type Text } from '../../messages/message.js'
import { messageOf, PackError } from '../../system/errors.js'
import type { SourceFile } from '../../system/source-file.js'
import { isSystemError } from '../../system/system-errors.js'
import { damagedArchive } from '../archive/metadata.js'

const MAX_FILES = 500_000
const MAX_UNPACKED_BYTES = 64 * 1024 ** 3
/** Plain logs shrink some 20 times. */
const MAX_RATIO = 200
/** Below this, no ratio can do harm. */
const HARMLESS_BYTES = 256 * 1024 ** 2

export interface TreeFile extends SourceFile {
  /** Milliseconds since 1970. */
  modifiedAt: number
  /** The same for all the names of a file that has hard links. */
  identity: string
  executable?: boolean
  /** Where it points, if it is a symbolic link. It then has no bytes. */
  link?: string
}

export function checkUnpackedSize(location: Text, unpacked: number, packed: number): void {
  if (unpacked > MAX_UNPACKED_BYTES) throw new PackError('too-large', msg('tree.too-large', { location }))
  if (unpacked > Math.max(HARMLESS_BYTES, packed * MAX_RATIO))
    throw new PackError('too-large', msg('tree.ratio', { location, ratio: MAX_RATIO }))
}

/** For the errors of the libraries that unpack. */
export function asDamage(error: unknown, location: Text): unknown {
  return error instanceof PackError || isSystemError(error) ? error : damagedArchive(location, messageOf(error))
}

/** An entry's name as a relative path with forward slashes. Nothing is ever written under it unchecked. */
export function pathOfEntry(location: Text, name: string): string {
  const segments = name.replace(/^[a-z]:/i, '').split(/[\\/]/)
  if (segments.includes('..')) throw damagedArchive(location, msg('tree.entry-outside', { name }))
  return segments.filter((segment) => segment !== '' && segment !== '.').join('/')
}

/** Where an export or a home keeps attached files. Their names say nothing: one may be a log, or a project's `.env`. */
export function isAttached(path: string): boolean {
  return /(?:^|\/)[0-9a-f]{64}\/[^/]+$/.test(path)
}

/** macOS adds a file of attributes for each one that it packs. */
function isClutter(path: string): boolean {
  return /(?:^|\/)(?:__MACOSX\/|\._[^/]*$)/.test(path) || isInstalled(path)
}

export class FileTree {
  readonly location: Text
  readonly #files = new Map<string, TreeFile>()
  readonly #credentials = new Set<string>()

  constructor(location: Text) {
    this.location = location
  }

  /** Never a credential file, under any of its names. */
  get files(): TreeFile[] {
    return [...this.#files.values()].filter(({ identity }) => !this.#credentials.has(identity))
  }

  at(path: string): TreeFile | undefined {
    return this.#files.get(path)
  }

  /** A later file takes the place of an earlier one, as in tar. Two logs both stay, since their headers tell what they are. */
  add(file: TreeFile): void {
    if (isCredentialPath(file.path) && !isAttached(file.path)) this.#credentials.add(file.identity)
    if (isClutter(file.path)) return
    const { dir, base } = posix.parse(file.path)
    const isSecondLog = this.#files.has(file.path) && parseLogName(base) !== undefined
    const path = isSecondLog ? `${dir}~${this.#files.size}/${base}` : file.path
    this.#files.set(path, { ...file, path })
    if (this.#files.size > MAX_FILES)
      throw new PackError('too-large', msg('tree.too-many', { location: this.location, count: MAX_FILES }))
  }
}
