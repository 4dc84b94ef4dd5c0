import fs from 'node:fs'
import { join } from 'node:path'
import { inRoot } from '../dsh/layout.js'
import { withLock } from '../system/lock.js'
import { listFolder } from '../system/read.js'
import { makeFolder, PRIVATE_FILE, removeFile, removeIfEmpty } from '../system/write.js'
import { HISTORY, STATE_FOLDER } from './history.js'

/** Makes the root if need be, and leaves no folder behind that it made for nothing. */
export async function withRootLock<Result>(root: string, work: () => Promise<Result>): Promise<Result> {
  const location = inRoot(root, STATE_FOLDER)
  const made: string[] = []
  const folder = {
    location,
    list: () => listFolder(location).map(({ name }) => name),
    add: async (name: string) => {
      made.push(...(await makeFolder(location)))
      fs.writeFileSync(join(location, name), '', { mode: PRIVATE_FILE })
    },
    remove: (name: string) => removeFile(join(location, name)),
  }
  try {
    return await withLock(folder, work)
  } finally {
    try {
      for (const empty of [inRoot(root, HISTORY), location, ...made.reverse()]) removeIfEmpty(empty)
    } catch {
      // An empty folder is harmless, and must not hide how the work ended.
    }
  }
}
