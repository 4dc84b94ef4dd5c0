import type { Text } from '../../../messages/message.js'
import { hasCode, reasonOf } from '../../../system/errors.js'

/** Why a file of a repository cannot be used. Only `damaged` says anything about its bytes. */
export interface FileFault {
  kind: 'damaged' | 'missing' | 'unreadable'
  /** Within its origin. */
  name: string
  cause?: Text
}

export type Read<Value> = { value: Value; fault?: undefined } | { value?: undefined; fault: FileFault }

export function damagedFile(name: string, cause: Text): FileFault {
  return { kind: 'damaged', name, cause }
}

/** Throws an error that is not about this one file, such as an interruption or a remote that has failed. */
export function faultOfError(name: string, error: unknown): FileFault {
  if (hasCode(error, 'ENOENT')) return { kind: 'missing', name }
  if (error instanceof Error && 'syscall' in error) return { kind: 'unreadable', name, cause: reasonOf(error) }
  throw error
}
