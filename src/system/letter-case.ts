// Disks that ignore letter case, on which two names can be one file.
import fs from 'node:fs'
import { basename, dirname, join, posix } from 'node:path'
import { memoize } from './collections.js'
import { attempt } from './errors.js'
import { futureRealFolder, realFolder } from './paths.js'

/**
 * What a disk makes of a name in another letter case. On Windows and macOS it is `resolved`: the same file, whose real
 * path has the disk's own spelling. On exFAT under Linux, and the like, it is `unresolved`: the same file, but its real
 * path keeps the spelling that was asked for.
 */
export type CaseRule = 'distinct' | 'resolved' | 'unresolved'

/** None for a folder that is not there yet. One that cannot be read is reported by whatever then writes to it. */
function namesIn(folder: string): string[] {
  return attempt(() => fs.readdirSync(folder)) ?? []
}

function inOtherCase(name: string): string {
  return name.replace(/[a-z]/i, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase()))
}

/** Writes nothing: it asks for an existing name in another case, in the nearest folder that has one. */
export function caseRuleAt(path: string): CaseRule {
  const folder = futureRealFolder(path)
  const names = namesIn(folder)
  const name = names.find((each) => inOtherCase(each) !== each && fs.existsSync(join(folder, each)))
  if (name === undefined) return dirname(folder) === folder ? 'distinct' : caseRuleAt(dirname(folder))
  if (names.includes(inOtherCase(name))) return 'distinct'
  const real = attempt(() => fs.realpathSync.native(join(folder, inOtherCase(name))))
  if (real === undefined) return 'distinct'
  return basename(real) === inOtherCase(name) ? 'unresolved' : 'resolved'
}

/** The names that one plan's files and folders will have. Of two that the disk takes for one, the first stands. */
export class Spellings {
  readonly #namesIn = memoize((folder: string) => Map.groupBy(namesIn(folder), (name) => name.toLowerCase()))
  readonly #ruleAt = memoize(caseRuleAt)

  /** The name under which `folder` lists this one, or will once it is made. */
  nameIn(folder: string, name: string): string {
    const names = this.#namesIn(folder)
    const twins = names.get(name.toLowerCase()) ?? []
    if (twins.includes(name)) return name
    const [first] = twins
    if (first !== undefined && this.#ruleAt(folder) !== 'distinct') return first
    names.set(name.toLowerCase(), [...twins, name])
    return name
  }

  /** `futureRealFolder`, for folders that are made together. */
  futureFolder(absolute: string): string {
    const real = realFolder(absolute)
    if (real) return real
    if (dirname(absolute) === absolute) return absolute
    const parent = this.futureFolder(dirname(absolute))
    return join(parent, this.nameIn(parent, basename(absolute)))
  }
}

/** The paths that one plan writes beneath a folder, in any letter case, since many disks ignore it. */
export class TakenNames {
  readonly #files = new Set<string>()
  readonly #folders = new Set<string>()

  /** False if an earlier file has this name, or if one of the two would be the other's folder. */
  take(name: string): boolean {
    const folded = name.normalize().toLowerCase()
    const parents: string[] = []
    for (let parent = posix.dirname(folded); parent !== '.'; parent = posix.dirname(parent)) parents.push(parent)
    if (this.#folders.has(folded) || [folded, ...parents].some((each) => this.#files.has(each))) return false
    this.#files.add(folded)
    for (const parent of parents) this.#folders.add(parent)
    return true
  }
}
