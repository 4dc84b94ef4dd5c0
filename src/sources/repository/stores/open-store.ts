import { msg } from '../../../messages/message.js'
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
  if (typed.trim() === '') throw new PackError('usage', msg('repository.blank'))
  if (/^[^/\\]{2,}:/.test(typed) && !isRemoteLocation(typed)) throw new PackError('usage', msg('repository.server'))
  if (process.platform !== 'win32' && /^(?:[a-z]:[\\/]|\\\\)/i.test(typed))
    throw new PackError('usage', msg('repository.windows-path', { typed }))
  if (!isRemoteLocation(typed)) return resolveTyped(typed)
  // A connection string would put its secrets into arguments, messages and scheduler files.
  if (!/^rclone:[^:,/\\]+:/i.test(typed)) throw new PackError('usage', msg('repository.bad-remote'))
  return typed.replace(REMOTE_PREFIX, 'rclone:').replace(/(?<=[^:])\/+$/, '')
}

export async function openStore(typed: string, signal: AbortSignal | undefined): Promise<Store> {
  const location = resolveLocation(typed)
  if (!isRemoteLocation(location)) return new LocalStore(location)
  const { RcloneStore } = await import('./rclone-store.js')
  return RcloneStore.open(location.replace(REMOTE_PREFIX, ''), signal)
}
