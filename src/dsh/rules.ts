// What DSH demands of the files under sessions/.
import { posix } from 'node:path'
import { msg, type Text } from '../messages/message.js'
import { realFolder } from '../system/paths.js'
import { listFolder, readWhole, unlessMissing } from '../system/read.js'
import { inRoot, logFormatAt, sessionFolder } from './layout.js'
import type { LogFile } from './log-file.js'
import type { HeaderFault } from './log/header.js'
import { turnsCompressionOff } from './setup.js'

/** What these rules look at in a log, which may be one that is yet to be written. */
export type LogPlace = Pick<LogFile, 'path' | 'version' | 'compressed' | 'header' | 'fault'>

export interface LogFault<Log extends LogPlace = LogPlace> {
  code:
    HeaderFault['code'] | 'loose-log' | 'version-mismatch' | 'mixed-encoding' | 'misplaced-log' | 'duplicate-session'
  cause: Text
  log: Log
}

/** Every DSH passes over these, which loses one session. */
const PASSED_OVER: LogFault['code'][] = ['empty-log', 'torn-header', 'no-header']

/** Whether it stops any version of DSH. verdicts.ts tells them apart. */
export function stopsDsh({ code }: LogFault): boolean {
  return !PASSED_OVER.includes(code)
}

/** Whether DSH is set to compress its logs. It is unless the root says otherwise, in its logs or in a patch file. */
export function isCompressedRoot(root: string, logs: LogPlace[]): boolean {
  if (logs.every(({ compressed }) => compressed)) return true
  const placed = logs.filter(({ path }) => logFormatAt(path))
  const plain = placed.filter(({ compressed }) => !compressed).length
  if (plain === 0 || plain > 10 * (placed.length - plain)) return plain === 0
  return !isSetToPlainLogs(root)
}

/** Whether a patch file of the root turns compression off. */
export function isSetToPlainLogs(root: string): boolean {
  const profiles = listFolder(inRoot(root, 'profiles')).map(({ name }) => `profiles/${name}/`)
  const patches = ['', ...profiles].map((folder) =>
    unlessMissing(() => readWhole(inRoot(root, `${folder}cordis.patch.yml`)).toString()),
  )
  return patches.some((text) => turnsCompressionOff(text ?? ''))
}

/** Two spellings can be one folder where the disk ignores letter case, and DSH accepts that. */
export function isSameFolder(root: string, left: string, right: string): boolean {
  if (left === right) return true
  const real = left.toLowerCase() === right.toLowerCase() && realFolder(inRoot(root, left))
  return !!real && real === realFolder(inRoot(root, right))
}

export function isInPlace(root: string, log: LogPlace): boolean {
  return !!log.header && isSameFolder(root, posix.dirname(log.path), sessionFolder(log.header))
}

/** What makes a file unusable as a generation of a session, wherever it is put. */
export function faultOfFile<Log extends LogPlace>(log: Log, compressedRoot: boolean): LogFault<Log> | undefined {
  if (log.compressed !== compressedRoot && logFormatAt(log.path)) {
    const cause = msg(log.compressed ? 'dsh.compressed-among-plain' : 'dsh.plain-among-compressed')
    return { code: 'mixed-encoding', cause, log }
  }
  if (log.fault) return { ...log.fault, log }
  if (log.header?.version === log.version) return undefined
  return {
    code: 'version-mismatch',
    cause: msg('dsh.version-mismatch', { named: log.version, stated: log.header?.version ?? '?' }),
    log,
  }
}

export function logFaults<Log extends LogPlace>(root: string, logs: Log[]): LogFault<Log>[] {
  const compressedRoot = isCompressedRoot(root, logs)
  const faults: LogFault<Log>[] = []
  const placed: Log[] = []
  for (const log of logs) {
    const fault = faultOfFile(log, compressedRoot)
    if (fault) faults.push(fault)
    else if (isInPlace(root, log)) placed.push(log)
    else
      faults.push({ code: 'misplaced-log', cause: msg('dsh.misplaced', { folder: sessionFolder(log.header!) }), log })
  }
  for (const [first, ...others] of Map.groupBy(placed, (log) => log.header!.id).values()) {
    const folder = others.length > 0 ? posix.dirname(first!.path) : ''
    for (const log of others)
      if (!isSameFolder(root, folder, posix.dirname(log.path)))
        faults.push({ code: 'duplicate-session', cause: msg('dsh.duplicate', { folder }), log })
  }
  return faults
}
