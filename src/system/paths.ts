import fs from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'

export type PlatformPath = typeof path

const WINDOWS_ABSOLUTE = /^(?:[a-z]:(?:[\\/]|$)|\\\\)/i

/** The rules of the system that an absolute path was written on. */
export function styleOf(absolute: string): PlatformPath {
  return WINDOWS_ABSOLUTE.test(absolute) ? path.win32 : path.posix
}

export function isAbsoluteOn(host: PlatformPath, text: string): boolean {
  return styleOf(text).sep === host.sep && host.isAbsolute(text)
}

export function expandHome(text: string, home = homedir()): string {
  return text.replace(/^~(?=$|[\\/])/, () => home)
}

/** A path of this machine as people type it. cmd.exe turns `"C:\dir\"` into `C:\dir"`. */
export function resolveTyped(text: string): string {
  return path.resolve(expandHome(process.platform === 'win32' ? text.replace(/"$/, '') : text))
}

/** A path as people type it, which may be another system's. */
export function resolveTypedAnywhere(text: string, home = homedir()): string {
  const expanded = expandHome(text, home)
  if (styleOf(expanded) === path.win32) return expanded.replace(/"$/, '')
  return expanded.startsWith('/') ? expanded : resolveTyped(expanded)
}

function segmentsOf(absolute: string): string[] {
  const style = styleOf(absolute)
  return style.normalize(absolute.replace(/^\\\\\?\\(?=[a-z]:)/i, '').replace(/^[a-z]:$/i, '$&\\')).split(style.sep)
}

/**
 * The segments that lead from `folder` down to `inner`, or undefined if it is not beneath. Whole segments match;
 * Windows paths match in any letter case and with either slash.
 */
export function segmentsBeneath(folder: string, inner: string): string[] | undefined {
  if (styleOf(folder) !== styleOf(inner)) return undefined
  const fold = (name: string): string => (styleOf(folder) === path.win32 ? name.toLowerCase() : name).normalize()
  const [outer, rest] = [segmentsOf(folder).filter(Boolean), segmentsOf(inner).filter(Boolean)]
  return outer.every((name, at) => fold(name) === fold(rest[at] ?? '')) ? rest.slice(outer.length) : undefined
}

export function isSamePath(left: string, right: string): boolean {
  return segmentsBeneath(left, right)?.length === 0
}

/** A folder of this machine as the disk spells it, or undefined if there is none that can be reached. */
export function realFolder(text: string): string | undefined {
  try {
    return isAbsoluteOn(path, text) && fs.statSync(text).isDirectory() ? fs.realpathSync.native(text) : undefined
  } catch {
    return undefined
  }
}

/** The real path that a folder has, or will have once it is made. */
export function futureRealFolder(absolute: string): string {
  const parent = path.dirname(absolute)
  if (parent === absolute) return realFolder(absolute) ?? absolute
  return realFolder(absolute) ?? path.join(futureRealFolder(parent), path.basename(absolute))
}

/** Whether a name is one harmless path segment on every system. */
export function isPortableName(name: string): boolean {
  const reserved = /^(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|$)|[\\/<>:"|?*]|[. ]$|^$/i
  return !reserved.test(name) && ![...name].some((letter) => letter < ' ') && Buffer.byteLength(name) <= 255
}

/** A path of this machine in the form in which it is compared. */
export function foldCase(text: string): string {
  return process.platform === 'win32' ? text.toLowerCase() : text
}
