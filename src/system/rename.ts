import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { mayBeHeld, retryDelays } from './held-files.js'
import { statOf } from './read.js'

/** Waits for a file that is held. Windows also refuses a rename over a read-only file, which is made writable. */
export async function rename(from: string, to: string, platform = process.platform): Promise<void> {
  for (const delay of retryDelays(platform)) {
    try {
      return fs.renameSync(from, to)
    } catch (error) {
      if (!mayBeHeld(error)) throw error
      if (((statOf(to)?.mode ?? 0o200) & 0o200) === 0) fs.chmodSync(to, 0o600)
      await sleep(delay)
    }
  }
  fs.renameSync(from, to)
}
