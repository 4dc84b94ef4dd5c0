// Puts the failure of a system call into words.
import fs from 'node:fs'
import { dirname } from 'node:path'
import { getSystemErrorMap } from 'node:util'

export type SystemError = NodeJS.ErrnoException & { syscall: string; dest?: string }

const REASONS: Record<string, string> = {
  EACCES: 'permission is denied',
  EPERM: 'the system does not permit it',
  EBUSY: 'another program holds it',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'your quota on the disk is used up',
  EIO: 'the disk reports an input/output error',
  ENOENT: 'it does not exist',
  EEXIST: 'something of that name is already there',
  EISDIR: 'it is a folder',
  ENOTDIR: 'it is not a folder',
  ELOOP: 'its links go round in a circle',
  ENAMETOOLONG: 'the name is too long',
  ESPIPE: 'it is a named pipe, not a file',
  ENXIO: 'it is a socket or a device, not a file',
}

const ACTIONS: Record<string, string> = {
  open: 'open',
  read: 'read',
  write: 'write to',
  fsync: 'save',
  close: 'save',
  mkdir: 'make the folder',
  scandir: 'list',
  rename: 'rename',
  unlink: 'remove',
  rmdir: 'remove',
}

export function isSystemError(error: unknown): error is SystemError {
  return error instanceof Error && 'syscall' in error
}

/** What is in the way of a path, where one of its folders is a file or a link to nothing. */
function obstacleTo(path: string): string | undefined {
  for (let step = path; step !== dirname(step); step = dirname(step)) {
    try {
      const isLink = fs.lstatSync(step).isSymbolicLink()
      if (isLink && !fs.existsSync(step)) return `${step} is a link to ${fs.readlinkSync(step)}, which is not there`
      return step === path || fs.statSync(step).isDirectory() ? undefined : `${step} is a file, not a folder`
    } catch {
      // The cause is further up.
    }
  }
  return undefined
}

/** A clause, such as "permission is denied". */
export function reasonOfCall({ code = '', errno = 0, path, message }: SystemError): string {
  const obstacle = path && ['ENOENT', 'ENOTDIR', 'EEXIST'].includes(code) ? obstacleTo(path) : undefined
  return obstacle ?? REASONS[code] ?? getSystemErrorMap().get(errno)?.[1] ?? message
}

/** A clause that also says what failed, such as "could not open /a/b: permission is denied". */
export function describeCall(error: SystemError): string {
  const { syscall, path = 'a file', dest } = error
  const action = syscall.startsWith('spawn') ? 'start' : (ACTIONS[syscall] ?? 'use')
  return `could not ${action} ${path}${dest ? ` as ${dest}` : ''}: ${reasonOfCall(error)}`
}
