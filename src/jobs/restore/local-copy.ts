import { byVersion, sessionFolder } from '../../dsh/layout.js'
import type { AnyLog } from '../../dsh/log/log.js'
import { headerInFirstLine } from '../../dsh/recompressed.js'
import { isInPlace, type LogFault } from '../../dsh/rules.js'
import { workspacesOf } from '../../dsh/storage/registry.js'
import { msg, type Text } from '../../messages/message.js'
import type { Target } from './target.js'

/** What the target has of one session. */
export interface LocalCopy {
  /** Lowest generation first, those with a damaged header included. */
  logs: AnyLog[]
  /** Absent if every header is damaged and no workspace tells. */
  place?: { cwd: string | undefined }
  /** Why restore must not touch it before `doctor --fix` has. */
  obstacle?: Text
}

const DAMAGED_HEADER: LogFault['code'][] = [
  'empty-log',
  'torn-header',
  'no-header',
  'bad-first-frame',
  'header-not-alone',
]

export async function localCopyOf(
  { state, sessions, strays, registry }: Target,
  id: string,
): Promise<LocalCopy | undefined> {
  const [whole = [], faults = []] = [sessions.get(id), strays.get(id)]
  if (whole.length + faults.length === 0) return undefined
  const { path: root } = state
  const files = [...whole, ...faults.map(({ log }) => log)].sort(byVersion)

  let obstacle = whole.every((log) => isInPlace(root, log))
    ? undefined
    : msg('restore.misplaced', { path: whole[0]!.path })
  for (const { code, cause, log } of faults) {
    const isRecompressed = code === 'header-not-alone' && (await headerInFirstLine(log))
    if (!DAMAGED_HEADER.includes(code) || isRecompressed || log.folder !== files[0]!.folder)
      obstacle = msg('common.at', { path: log.path, reason: cause })
  }
  const listed = (): { cwd: string } | undefined =>
    [...workspacesOf(registry).values()]
      .map(({ path }) => ({ cwd: path }))
      .find(({ cwd }) => sessionFolder({ id, cwd }) === files[0]!.folder)
  const place = whole.length > 0 ? { cwd: whole.at(-1)!.header.cwd } : listed()
  return { logs: files, place, obstacle }
}
