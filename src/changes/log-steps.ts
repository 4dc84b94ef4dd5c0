import type { LogFile } from '../dsh/inventory.js'
import { logName, sessionFolder } from '../dsh/layout.js'
import type { Header } from '../dsh/log/header.js'
import { isSameFolder } from '../dsh/rules.js'
import { byVersion } from '../dsh/sessions.js'
import type { Chunks } from '../system/chunks.js'
import { stampOf, type Step } from './plan.js'

export interface NewLog {
  header: Header
  compressed: boolean
  size: number
  content: () => Chunks
}

/**
 * Takes `outgoing` away and puts each new log where its header says. The old copy is gone before the new one shows, and
 * the highest generation goes last and comes first, so DSH never sees an id twice or an older generation alone.
 */
export function logSteps(root: string, outgoing: LogFile[], incoming: NewLog[]): Step[] {
  const left = new Set(outgoing.toSorted(byVersion))
  const puts = incoming
    .toSorted((a, b) => byVersion(b.header, a.header))
    .map(({ header, compressed, size, content }): Step => {
      const [folder, name] = [sessionFolder(header), logName({ version: header.version, compressed })]
      const old = [...left].find(
        (log) => log.path === `${log.folder}/${name}` && isSameFolder(root, log.folder, folder),
      )
      if (old) left.delete(old)
      return { path: old?.path ?? `${folder}/${name}`, before: old && stampOf(old.stats), content, size, header }
    })
  return [...[...left].map(({ path, stats }) => ({ path, before: stampOf(stats) })), ...puts]
}
