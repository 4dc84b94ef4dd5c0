import { byVersion, logName, sessionFolder } from '../dsh/layout.js'
import type { LogFile } from '../dsh/log-file.js'
import type { Log } from '../dsh/log/log.js'
import { isSameFolder } from '../dsh/rules.js'
import { type Chunks, TRANSIENT } from '../system/chunks.js'
import { stampOf, type Step } from './plan.js'

/**
 * Takes `outgoing` away and puts each new log where its header says. The old copy is gone before the new one shows, and
 * the highest generation goes last and comes first, so DSH never sees an id twice or an older generation alone.
 */
export function logSteps(root: string, outgoing: LogFile[], incoming: Log[]): Step[] {
  const left = new Set(outgoing.toSorted(byVersion))
  const puts = incoming
    .toSorted((a, b) => byVersion(b, a))
    .map((log): Step => {
      const folder = sessionFolder(log.header)
      const name = logName(log)
      const old = [...left].find(
        (file) => file.path === `${file.folder}/${name}` && isSameFolder(root, file.folder, folder),
      )
      if (old) left.delete(old)
      const { size, header } = log
      const content = (): Chunks => log.read(TRANSIENT)
      return { path: old?.path ?? `${folder}/${name}`, before: old && stampOf(old.stats), content, size, header }
    })
  return [...[...left].map(({ path, stats }) => ({ path, before: stampOf(stats) })), ...puts]
}
