import { inRoot, parseLogName } from '../../dsh/layout.js'
import { type LogFile, readLogFile } from '../../dsh/log-file.js'
import { hasHeader, type Log } from '../../dsh/log/log.js'
import { isInPlace } from '../../dsh/rules.js'
import { listIfReadable } from '../../system/read.js'
import type { Generation } from './settle.js'

/** The longest whole copy that lies under another name beside a log with no header, as a repair tool leaves one. */
export async function spareCopyOf(root: string, damaged: LogFile): Promise<Generation | undefined> {
  const { folder, version } = damaged
  const spares: (Log & LogFile)[] = []
  for (const entry of listIfReadable(inRoot(root, folder))) {
    if (!entry.isFile() || parseLogName(entry.name)) continue
    const file = await readLogFile(root, folder, `${folder}/${entry.name}`, damaged)
    if (file && hasHeader(file) && file.header.version === version && isInPlace(root, file)) spares.push(file)
  }
  for (const file of spares.sort((a, b) => b.stats.size - a.stats.size)) {
    const { fault } = await file.facts()
    if (!fault) return { file, log: file, isSpare: true }
  }
  return undefined
}
