// What the sessions that are on both machines tell about where a folder is here.
import { isSubagent } from '../../dsh/log/header.js'
import type { Source } from '../../sources/source.js'
import { styleOf } from '../../system/paths.js'
import type { Target } from './target.js'

function nameOf(folder: string): string {
  return styleOf(folder).basename(folder).toLowerCase()
}

/**
 * For each folder of the source, the folder that holds most of its sessions here. A user may have moved any one
 * session to another project, so a single one counts only in a folder of the same name.
 */
export function foldersOfKnownSessions(source: Source, target: Target): Map<string, string> {
  const pairs = source.sessions.flatMap((session) => {
    const header = session.header
    const to = target.sessions.get(session.id)?.at(-1)?.header.cwd
    return header.cwd !== undefined && to !== undefined && !isSubagent(header) ? { from: header.cwd, to } : []
  })
  const folders = new Map<string, string>()
  for (const [from, known] of Map.groupBy(pairs, (pair) => pair.from))
    for (const [to, { length }] of Map.groupBy(known, (pair) => pair.to)) {
      const isMajority = length > known.length / 2
      if (isMajority && (length > 1 || nameOf(to) === nameOf(from))) folders.set(from, to)
    }
  return folders
}
