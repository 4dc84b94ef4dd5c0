import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode } from './errors.js'
import { statOf } from './read.js'

const RETRY_MS = [10, 30, 100, 300, 1000, 3000]

/** Windows refuses a rename while a virus scanner or an indexer holds either file, and over a read-only file. */
export async function rename(from: string, to: string, platform = process.platform): Promise<void> {
  for (const delay of platform === 'win32' ? RETRY_MS : []) {
    try {
      return fs.renameSync(from, to)
    } catch (error) {
      if (!hasCode(error, 'EPERM', 'EACCES', 'EBUSY')) throw error
      if (((statOf(to)?.mode ?? 0o200) & 0o200) === 0) fs.chmodSync(to, 0o600)
      await sleep(delay)
    }
  }
  fs.renameSync(from, to)
}
