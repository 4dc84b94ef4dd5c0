// What plugins and other tools keep in a session's folder, beside its logs. DSH passes over these files.
import fs from 'node:fs'
import { flatten } from '../system/collections.js'
import { attempt } from '../system/errors.js'
import { isPortableName } from '../system/paths.js'
import { type FileStats, listFolder, readFile, slimStats } from '../system/read.js'
import type { SourceFile } from '../system/source-file.js'
import { inRoot, isPassingFile, parseLogName, SESSIONS } from './layout.js'
import { foldPath, isCredentialPath } from './setup.js'

export interface RootFile extends SourceFile {
  stats: FileStats
}

const IN_SESSION = new RegExp(`^${SESSIONS}/[^/]+/[^/]+/(.+)$`, 's')

/** Beside DSH's own, the names under which programs keep passwords, tokens and private keys. */
const CREDENTIAL_NAMES = [
  /^\.(?:envrc|netrc|npmrc|pypirc|pgpass|git-credentials|ssh|aws|gnupg|anonymous-user-id)(?:\.|$)/i,
  /^\.?(?:credentials?|secrets?|passwords?|token|auth|cookies|dsh-ssh)(?:\.|$)/i,
  /^id_(?:rsa|dsa|ecdsa|ed25519)/i,
  /\.(?:env|pem|key|p12|pfx|ppk|kdbx)$/i,
]

/** Windows also knows each file by a name such as `SESSIO~1.ZST`. */
const SHORT_NAME = /^[^.]{1,6}~\d+(?:\.[^.]{0,3})?$/

export function fileInRoot(root: string, path: string, stats: fs.Stats): RootFile {
  const { size } = stats
  return { path, size, stats: slimStats(stats), read: (reading) => readFile(inRoot(root, path), 0, size, reading) }
}

/**
 * The file at this path, or those beneath the folder there. Links are not followed. A folder that cannot be listed
 * counts as a file, so that whatever copies it fails to read it and says so.
 */
export function filesAt(root: string, path: string): RootFile[] {
  const stats = attempt(() => fs.lstatSync(inRoot(root, path)))
  if (stats?.isFile()) return [fileInRoot(root, path, stats)]
  if (!stats?.isDirectory()) return []
  const entries = attempt(() => listFolder(inRoot(root, path)))
  if (!entries) return [fileInRoot(root, path, stats)]
  return flatten(entries, ({ name }) => (isPassingFile(name) ? [] : filesAt(root, `${path}/${name}`)))
}

export function isShortName(name: string): boolean {
  return SHORT_NAME.test(name)
}

/** What follows the session's folder in a path of a root. */
export function nameInSession(path: string): string | undefined {
  return IN_SESSION.exec(path)?.[1]
}

/** By any part of a path with forward slashes. */
export function isCredential(name: string): boolean {
  const parts = foldPath(name).split('/')
  return isCredentialPath(name) || parts.some((part) => CREDENTIAL_NAMES.some((pattern) => pattern.test(part)))
}

/** A name from outside, as every system can write it. Undefined if it leaves the folder, or could pass for DSH's own file. */
export function safeName(name: string): string | undefined {
  const parts = name.split('/').map((part) => part.replace(/[\\<>:"|?*]/g, '_'))
  const folded = parts.map(foldPath)
  const [first = ''] = folded
  if (parseLogName(first) || isShortName(first) || folded.some(isPassingFile)) return undefined
  return parts.every(isPortableName) ? parts.join('/') : undefined
}

/** What lies at a name in a session's folder: a file, nothing, or something that must not be written to or through. */
export function occupantOf(root: string, folder: string, name: string): RootFile | 'none' | 'other' {
  const parts = name.split('/')
  let path = folder
  for (const [index, part] of parts.entries()) {
    path = `${path}/${part}`
    const stats = fs.lstatSync(inRoot(root, path), { throwIfNoEntry: false })
    if (!stats) return 'none'
    if (index === parts.length - 1 && stats.isFile()) return fileInRoot(root, path, stats)
    if (!stats.isDirectory()) break
  }
  return 'other'
}
