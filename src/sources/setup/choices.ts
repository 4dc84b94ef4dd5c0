// --include and --exclude.
import fs from 'node:fs'
import { isAbsolute, posix } from 'node:path'
import { inRoot } from '../../dsh/layout.js'
import { foldPath, whyNotSetup } from '../../dsh/setup.js'
import { msg } from '../../messages/message.js'
import { attempt, PackError } from '../../system/errors.js'
import { expandHome, realFolder, resolveTyped, segmentsBeneath } from '../../system/paths.js'
import type { Choice } from './memory.js'

export interface SetupChoices {
  /** Set-up files or folders to take though they seem to hold a secret. Paths in the root. They are remembered. */
  include?: string[]
  /** Set-up files or folders to leave out. They are remembered. */
  exclude?: string[]
}

function isAtOrBeneath(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`)
}

/** The choice for the longest path wins. Paths match in any letter case. */
export class Choices {
  readonly #byPath: Map<string, Choice>

  constructor(remembered: Iterable<[string, Choice]>) {
    this.#byPath = new Map(remembered)
  }

  get entries(): [string, Choice][] {
    return [...this.#byPath]
  }

  get excluded(): string[] {
    return this.entries.filter(([, choice]) => choice === 'exclude').map(([path]) => path)
  }

  of(path: string): Choice {
    if (this.#byPath.size === 0) return 'default'
    for (let at = foldPath(path); at !== '.'; at = posix.dirname(at)) {
      const choice = this.#byPath.get(at)
      if (choice) return choice
    }
    return 'default'
  }

  /** Whether all that is at or beneath a path is excluded. */
  excludesAll(path: string): boolean {
    if (this.of(path) !== 'exclude') return false
    const folder = foldPath(path)
    return !this.entries.some(([inner, choice]) => choice !== 'exclude' && isAtOrBeneath(folder, inner))
  }

  /** Takes over exclusions that were recorded elsewhere, unless there is a choice for their path. */
  inherit(excluded: string[]): void {
    for (const path of excluded) if (!this.#byPath.has(path)) this.#byPath.set(path, 'exclude')
  }

  /** Throws on a path that names no set-up: a slip in one would let a file through, or lose it. */
  add(root: string, { include = [], exclude = [] }: SetupChoices): void {
    const excluded = exclude.map((typed) => this.#pathOf(root, typed, '--exclude'))
    for (const typed of include) {
      const path = this.#pathOf(root, typed, '--include')
      const reason = whyNotSetup(path)
      if (reason) throw new PackError('usage', msg('setup.never', { typed, reason: msg(`setup.why-${reason}`) }))
      if (excluded.includes(path)) throw new PackError('usage', msg('setup.both-ways', { typed }))
      // Taking an exclusion back does not waive the search for secrets.
      this.#byPath.set(path, this.#byPath.get(path) === 'exclude' ? 'default' : 'include')
    }
    for (const path of excluded) this.#byPath.set(path, 'exclude')
  }

  #pathOf(root: string, typed: string, flag: string): string {
    const candidates = pathsMeantBy(root, typed)
    const exists = (path: string): boolean => !!attempt(() => fs.lstatSync(inRoot(root, path)))
    const path = candidates.find((each) => exists(each) || this.#byPath.has(foldPath(each)))
    if (path === undefined) throw new PackError('usage', msg('setup.no-such-path', { flag, typed, root }))
    return foldPath(path)
  }
}

/** A relative path counts from the root or, failing that, from the current folder. */
function pathsMeantBy(root: string, typed: string): string[] {
  const text = expandHome(typed.replaceAll('\\', '/'))
  const absolutes = [...(isAbsolute(text) ? [] : [resolveTyped(inRoot(root, text))]), resolveTyped(text)]
  return absolutes
    .map((absolute) => segmentsBeneath(root, absolute) ?? segmentsBeneath(realFolder(root) ?? root, absolute))
    .map((segments) => segments?.join('/') ?? '')
    .filter((path) => path !== '')
}
