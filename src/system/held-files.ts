// Windows refuses to rename or remove a file while a virus scanner or an indexer holds it, which is not for long.
import { hasCode } from './errors.js'

/** How long to wait after each refusal before the next try. */
export function retryDelays(platform: NodeJS.Platform): number[] {
  return platform === 'win32' ? [10, 30, 100, 300, 1000, 3000] : []
}

export function mayBeHeld(error: unknown): boolean {
  return hasCode(error, 'EPERM', 'EACCES', 'EBUSY')
}
