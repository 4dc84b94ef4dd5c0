import { inRoot, parseLogName, SESSIONS } from '../../dsh/layout.js'
import { type LogFile, readLogFile } from '../../dsh/log-file.js'
import type { Root } from '../../dsh/root.js'
import { listIfReadable } from '../../system/read.js'

const MAX_DEPTH = 6

/** Logs that lie too deep for DSH to see, as after copying `sessions/` into `sessions/`. */
export async function findBuriedLogs({ path: root, logs }: Root): Promise<LogFile[]> {
  const seen = new Set(logs.map(({ folder }) => folder))
  const buried: LogFile[] = []
  const search = async (folder: string, depth: number): Promise<void> => {
    for (const entry of listIfReadable(inRoot(root, folder))) {
      const path = `${folder}/${entry.name}`
      const format = depth > 2 ? parseLogName(entry.name) : undefined
      const log = format && (await readLogFile(root, folder, path, format))
      if (log?.header) buried.push(log)
      if (entry.isDirectory() && depth < MAX_DEPTH && (depth === 0 || !seen.has(path))) await search(path, depth + 1)
    }
  }
  await search(SESSIONS, 0)
  return buried
}
