import { PackError } from '../../../system/errors.js'
import { resolveTyped } from '../../../system/paths.js'
import { LocalStore } from './local.js'
import type { Store } from './store.js'

const REMOTE_PREFIX = /^rclone:/i

export function isRemoteLocation(location: string): boolean {
  return REMOTE_PREFIX.test(location)
}

/** The absolute form of a repository's location. */
export function resolveLocation(typed: string): string {
  if (typed.trim() === '')
    throw new PackError('usage', 'The repository is blank.', 'Name a folder, or rclone:REMOTE:PATH.')
  if (/^[^/\\]{2,}:/.test(typed) && !isRemoteLocation(typed))
    throw new PackError(
      'usage',
      'A repository on a server is reached through rclone.',
      'Set up a remote with `rclone config`, and name it as rclone:REMOTE:PATH. For a folder with a colon, write ./ first.',
    )
  if (process.platform !== 'win32' && /^(?:[a-z]:[\\/]|\\\\)/i.test(typed))
    throw new PackError(
      'usage',
      `${typed} is a Windows path, and this is not Windows.`,
      'Name a folder of this machine.',
    )
  if (!isRemoteLocation(typed)) return resolveTyped(typed)
  // A connection string would put its secrets into arguments, messages and scheduler files.
  if (!/^rclone:[^:,/\\]+:/i.test(typed))
    throw new PackError(
      'usage',
      'A remote repository is written rclone:REMOTE:PATH, with no options in it.',
      'Set up REMOTE with `rclone config`.',
    )
  return typed.replace(REMOTE_PREFIX, 'rclone:').replace(/(?<=[^:])\/+$/, '')
}

export async function openStore(typed: string, signal: AbortSignal | undefined): Promise<Store> {
  const location = resolveLocation(typed)
  if (!isRemoteLocation(location)) return new LocalStore(location)
  const { RcloneStore } = await import('./rclone-store.js')
  return RcloneStore.open(location.replace(REMOTE_PREFIX, ''), signal)
}
