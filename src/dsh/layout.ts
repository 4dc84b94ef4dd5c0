// Paths inside a root are written with forward slashes on every system.
import fs from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, sep } from 'node:path'
import { msg } from '../messages/message.js'
import { memoize, unique } from '../system/collections.js'
import { attempt, PackError } from '../system/errors.js'
import type { JobOptions } from '../system/job.js'
import { resolveTyped } from '../system/paths.js'
import { listIfReadable, statOf } from '../system/read.js'
import { shellWord } from '../system/words.js'

export const SESSIONS = 'sessions'
export const ATTACHMENTS = 'attachments/v1'
export const STORAGES = 'storages'
export const REGISTRY = 'storages/workspace.json'
export const AGGREGATE_CACHE = 'storages/session_projcache.json'
export const CACHE_FOLDER = 'storages/session_projcache/sessions'
export const SESSION_LOCK = 'session.lock'
export const SQLITE_MARK = 'sessions/.segments'

export interface RootOptions extends JobOptions {
  /** DSH's data folder. The default is `$DSH_HOME`, then `~/.dsh`. */
  root?: string
}

export function resolveRoot(root: string | undefined, env = process.env, home = homedir()): string {
  if (root?.trim() === '') throw new PackError('usage', msg('dsh.blank-root'))
  return resolveTyped(root ?? (env.DSH_HOME?.trim() ? env.DSH_HOME : join(home, '.dsh')))
}

export function inRoot(root: string, path: string): string {
  return `${root.endsWith(sep) ? root : root + sep}${sep === '/' ? path : path.replaceAll('/', sep)}`
}

export function isHome(folder: string): boolean {
  const hasOwnFile = [REGISTRY, '.anonymous-user-id', '.dsh-pack'].some((path) => fs.existsSync(inRoot(folder, path)))
  return hasOwnFile || !!attempt(() => holdsSessions(folder))
}

/** The home whose own folders hold this one. */
export function homeAbove(folder: string): string | undefined {
  const parent = dirname(folder)
  if (parent === folder) return undefined
  const isPart = [SESSIONS, STORAGES, 'attachments', 'profiles'].includes(basename(folder))
  return isPart && isHome(parent) ? parent : homeAbove(parent)
}

/** The homes directly in a folder, `.dsh` first. */
export function homesBelow(folder: string): string[] {
  const names = unique(['.dsh', ...listIfReadable(folder).map(({ name }) => name)])
  return names.map((name) => join(folder, name)).filter(isHome)
}

/** Refuses a folder that is no home, but lies inside one or directly above one. A new, empty folder passes. */
export function refuseWrongLevel(root: string): void {
  const likely = isHome(root) ? undefined : (homeAbove(root) ?? homesBelow(root)[0])
  if (likely === undefined) return
  throw new PackError('no-root', msg('dsh.wrong-level', { root, likely, argument: shellWord(likely) }))
}

export function requireRoot(root: string): void {
  refuseWrongLevel(root)
  if (!statOf(root)?.isDirectory()) throw new PackError('no-root', msg('dsh.no-root', { root }))
}

export function refuseSqliteRoot(root: string): void {
  if (!statOf(inRoot(root, SQLITE_MARK))) return
  throw new PackError('sqlite-root', msg('dsh.sqlite', { root, file: SQLITE_MARK }))
}

function escapeUnits(text: string): string {
  return text.replace(/[^\w.-]/g, (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`)
}

/** Lossy: two paths can share a slug, so it is never decoded. */
export function slugOf(cwd: string | undefined): string {
  if (cwd === undefined) return '_no-cwd'
  const readable = escapeUnits(cwd.replace(/[/\\:]+/g, '-')).replace(/^-+/, '')
  return `--${(readable || 'root').slice(0, 251)}--`
}

export function folderNameOf(id: string): string {
  return id === '.' || id === '..' ? '~002E'.repeat(id.length) : escapeUnits(id)
}

/** Thousands of sessions share a few folders. */
const knownSlugOf = memoize(slugOf)

export function sessionFolder({ id, cwd }: { id: string; cwd?: string }): string {
  return `${SESSIONS}/${knownSlugOf(cwd)}/${folderNameOf(id)}`
}

export const NEWEST_KNOWN_VERSION = 4

/** DSH's lock and what it is still writing. Such a file never travels. */
export function isPassingFile(name: string): boolean {
  return name === SESSION_LOCK || name.endsWith('.tmp') || name.startsWith('.dsh-mkdir-')
}

export function byVersion(left: { version: number }, right: { version: number }): number {
  return left.version - right.version
}

export interface LogFormat {
  /** The generation: 0 for the legacy file. */
  version: number
  compressed: boolean
}

const LOG_NAME = /^session(?:\.v([1-9]\d*))?\.jsonl(\.zstd)?$/
const LOG_PATH = new RegExp(`^${SESSIONS}/[^/]*/[^/]*/${LOG_NAME.source.slice(1)}`)

function formatIn(match: RegExpExecArray | null): LogFormat | undefined {
  return match ? { version: Number(match[1] ?? 0), compressed: match[2] !== undefined } : undefined
}

export function parseLogName(name: string): LogFormat | undefined {
  return formatIn(LOG_NAME.exec(name))
}

export function logName({ version, compressed }: LogFormat): string {
  return `session${version === 0 ? '' : `.v${version}`}.jsonl${compressed ? '.zstd' : ''}`
}

/** The format of the log at this path, if DSH would take the file for one. */
export function logFormatAt(path: string): LogFormat | undefined {
  return formatIn(LOG_PATH.exec(path))
}

/** Whether a folder has at least one log where DSH looks for them. */
export function holdsSessions(root: string): boolean {
  const foldersIn = (folder: string): string[] =>
    listIfReadable(folder)
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(folder, name))
  const holdsLog = (session: string): boolean => listIfReadable(session).some(({ name }) => parseLogName(name))
  return foldersIn(inRoot(root, SESSIONS)).some((project) => foldersIn(project).some(holdsLog))
}

/** DSH keeps no file for an id that is not safe as a file name. */
export function cacheFileOf(id: string): string | undefined {
  return /^[\w-]+$/.test(id) ? `${CACHE_FOLDER}/${id}.json` : undefined
}

export function shortId(id: string): string {
  return id.replace(/^session-/, '').slice(0, 8)
}
