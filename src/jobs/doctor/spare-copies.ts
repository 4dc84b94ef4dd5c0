import { copyOfFile, type LogFile, readLogFile } from '../../dsh/inventory.js'
import { inRoot, parseLogName } from '../../dsh/layout.js'
import { readBodyFacts } from '../../dsh/log/log-copy.js'
import { isInPlace } from '../../dsh/rules.js'
import { listIfReadable } from '../../system/read.js'
import type { Generation } from './settle.js'

/** The longest whole copy that lies under another name beside a log with no header, as a repair tool leaves one. */
export async function spareCopyOf(root: string, damaged: LogFile): Promise<Generation | undefined> {
  const { folder, version } = damaged
  const spares: LogFile[] = []
  for (const entry of listIfReadable(inRoot(root, folder))) {
    if (!entry.isFile() || parseLogName(entry.name)) continue
    const file = await readLogFile(root, folder, `${folder}/${entry.name}`, damaged)
    if (file?.header?.version === version && isInPlace(root, file)) spares.push(file)
  }
  for (const file of spares.sort((a, b) => b.stats.size - a.stats.size)) {
    const log = copyOfFile(root, file)
    const { fault } = await readBodyFacts(log)
    if (!fault) return { file, log, isSpare: true }
  }
  return undefined
}
