import nodePath from 'node:path'
import { msg, type Text } from '../../messages/message.js'
import { PackError } from '../../system/errors.js'
import {
  expandHome,
  isAbsoluteOn,
  isSamePath,
  type PlatformPath,
  resolveTyped,
  resolveTypedAnywhere,
  segmentsBeneath,
  styleOf,
} from '../../system/paths.js'
import { statOf } from '../../system/read.js'

export interface Mapping {
  /** A folder of the machine that the sessions come from. */
  from: string
  /** A folder of this machine. */
  to: string
}

/** Replaces the longest prefix that is mapped. Undefined if none is. */
export function mapPath(mappings: Mapping[], path: string, host: PlatformPath = nodePath): string | undefined {
  let best: { to: string; rest: string[] } | undefined
  for (const { from, to } of mappings) {
    const rest = segmentsBeneath(from, path)
    // A POSIX name may hold a backslash, which on Windows would lead somewhere else.
    if (!rest || rest.some((name) => name.includes(host.sep))) continue
    if (!best || rest.length < best.rest.length) best = { to, rest }
  }
  return best && host.resolve(best.to, ...best.rest)
}

/** The same for all spellings of a path on any system, and for some paths that differ. */
function looseSegments(path: string): string[] {
  const plain = styleOf(path).normalize(`${path.replace(/^\\\\\?\\/, '')}/`)
  return plain
    .toLowerCase()
    .normalize()
    .split(/[\\/]/)
    .filter((name) => name !== '')
}

/** Thousands of mappings, of which a path is tried against only those at or above it. */
export class MappingIndex {
  readonly #byFolder = new Map<string, Mapping[]>()

  add(mapping: Mapping): void {
    const key = looseSegments(mapping.from).join('/')
    this.#byFolder.set(key, [...(this.#byFolder.get(key) ?? []), mapping])
  }

  /** Includes every mapping that `mapPath` could apply to the path. */
  near(path: string): Mapping[] {
    const segments = looseSegments(path)
    const found: Mapping[] = []
    for (let depth = 0; depth <= segments.length; depth++)
      found.push(...(this.#byFolder.get(segments.slice(0, depth).join('/')) ?? []))
    return found
  }
}

/** Splits `OLD=NEW`. Either path may hold a `=`, so the first one that an absolute NEW follows is taken. */
export function parseMapping(text: string): Mapping {
  const splits = [...text.matchAll(/=/g)].map(({ index }) => ({
    from: text.slice(0, index),
    to: text.slice(index + 1),
  }))
  const mapping =
    splits.find(({ to }) => /^(?:[\\/~]|[a-z]:|\.\.?(?:[\\/]|$))/i.test(to)) ??
    (splits.length === 1 ? splits[0] : undefined)
  if (mapping?.from && mapping.to) return mapping
  throw new PackError('usage', msg('restore.bad-map', { text }))
}

export function localFolder(typed: string, option: Text): string {
  if (typed.trim() === '') throw new PackError('usage', msg('restore.blank-folder', { option }))
  const text = expandHome(typed)
  if (styleOf(text).isAbsolute(text) && !isAbsoluteOn(nodePath, text) && styleOf(text) !== nodePath)
    throw new PackError('usage', msg('restore.foreign-folder', { option, typed }))
  const folder = resolveTyped(typed)
  if (statOf(folder)?.isFile()) throw new PackError('usage', msg('restore.folder-is-file', { option, typed }))
  return folder
}

/** Resolves mappings as people type them. `~` on the left is the home of the machine that the sessions come from. */
export function resolveMappings(typed: Mapping[], originHome: string): Mapping[] {
  const mappings = typed.map(({ from, to }) => {
    if (/^[a-z]:[^\\/]/i.test(from)) throw new PackError('usage', msg('restore.lost-backslashes', { from }))
    return { from: resolveTypedAnywhere(from, originHome), to: localFolder(to, '--map') }
  })
  const clash = mappings.find((one) =>
    mappings.some((other) => isSamePath(one.from, other.from) && one.to !== other.to),
  )
  if (clash) throw new PackError('usage', msg('restore.mapped-twice', { from: clash.from }))
  return mappings
}
