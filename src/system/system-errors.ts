// Puts the failure of a system call into words.
import fs from 'node:fs'
import { dirname } from 'node:path'
import { getSystemErrorMap } from 'node:util'
import { msg, type Text } from '../messages/message.js'

export interface SystemError extends NodeJS.ErrnoException {
  syscall: string
  dest?: string
  /** Ours, where there is no path to name or no system code for the cause. */
  place?: Text
  reason?: Text
}

const KNOWN_CODES = [
  'EACCES',
  'EPERM',
  'EBUSY',
  'EROFS',
  'ENOSPC',
  'EDQUOT',
  'EIO',
  'ENOENT',
  'EEXIST',
  'EISDIR',
  'ENOTDIR',
  'ELOOP',
  'ENAMETOOLONG',
  'ESPIPE',
  'ENXIO',
] as const

type Action = 'open' | 'read' | 'write' | 'save' | 'make' | 'list' | 'rename' | 'remove'

const ACTIONS: Record<string, Action> = {
  open: 'open',
  read: 'read',
  write: 'write',
  fsync: 'save',
  close: 'save',
  mkdir: 'make',
  scandir: 'list',
  rename: 'rename',
  unlink: 'remove',
  rmdir: 'remove',
}

export function isSystemError(error: unknown): error is SystemError {
  return error instanceof Error && 'syscall' in error
}

/** What is in the way of a path, where one of its folders is a file or a link to nothing. */
function obstacleTo(path: string): Text | undefined {
  for (let step = path; step !== dirname(step); step = dirname(step)) {
    try {
      const isLink = fs.lstatSync(step).isSymbolicLink()
      if (isLink && !fs.existsSync(step)) return msg('system.dead-link', { path: step, target: fs.readlinkSync(step) })
      return step === path || fs.statSync(step).isDirectory()
        ? undefined
        : msg('system.file-in-the-way', { path: step })
    } catch {
      // The cause is further up.
    }
  }
  return undefined
}

/** A clause, such as "permission is denied". */
export function reasonOfCall({ code = '', errno = 0, path, message, reason }: SystemError): Text {
  if (reason) return reason
  const obstacle = path && ['ENOENT', 'ENOTDIR', 'EEXIST'].includes(code) ? obstacleTo(path) : undefined
  if (obstacle) return obstacle
  const known = KNOWN_CODES.find((each) => each === code)
  return known ? msg(`system.${known}`) : (getSystemErrorMap().get(errno)?.[1] ?? message)
}

/** A clause that also says what failed, such as "could not open /a/b: permission is denied". */
export function describeCall(error: SystemError): Text {
  const { syscall, path = error.place ?? msg('system.a-file'), dest } = error
  const action = syscall.startsWith('spawn') ? 'start' : (ACTIONS[syscall] ?? 'use')
  const what = dest ? msg('system.path-as', { path, dest }) : path
  return msg(`system.cannot-${action}`, { path: what, reason: reasonOfCall(error) })
}
