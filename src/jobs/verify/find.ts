import { join } from 'node:path'
import { parseLogName } from '../../dsh/layout.js'
import { hasArchiveName } from '../../sources/file-kind.js'
import { isRepositoryMarker } from '../../sources/repository/format/repository.js'
import { listFolder, statOf } from '../../system/read.js'

/** In a root, `profiles/` is a package tree and `.dsh-pack/` holds files that are known to be damaged. */
const SKIPPED_FOLDERS = new Set(['node_modules', 'profiles', '.dsh-pack'])

export interface Found {
  kind: 'archive' | 'repository' | 'logs'
  path: string
}

/** Everything in a folder that can be verified. */
export function findIn(folder: string): Found[] {
  const entries = listFolder(folder)
  if (entries.some(({ name }) => isRepositoryMarker(name))) return [{ kind: 'repository', path: folder }]
  return entries.flatMap((entry): Found[] => {
    const path = join(folder, entry.name)
    const isFolder = entry.isDirectory() || (entry.name === 'sessions' && statOf(path)?.isDirectory())
    if (isFolder) return SKIPPED_FOLDERS.has(entry.name) ? [] : findIn(path)
    if (hasArchiveName(path) && statOf(path)?.isFile()) return [{ kind: 'archive', path }]
    return parseLogName(entry.name) || /\.jsonl\.zstd?$/i.test(entry.name) ? [{ kind: 'logs', path }] : []
  })
}
