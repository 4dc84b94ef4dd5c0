// A registry that DSH or a repair has made again titles each workspace after its folder.
import { withWorkspaces } from '../../dsh/storage/registry-edit.js'
import { hasOwnTitle, type Registry, workspacesOf } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import type { Source } from '../../sources/source.js'
import type { Reporter } from '../../system/job.js'
import type { Destinations } from './destinations.js'
import { foldersOfKnownSessions } from './known-folders.js'
import type { Target } from './target.js'

/** The target's registry, in which each workspace that has no title of its own has the source's. */
export function withLostTitles(source: Source, target: Target, destinations: Destinations, report: Reporter): Registry {
  const local = workspacesOf(target.registry)
  const idAt = new Map([...local].map(([id, { path }]) => [path, id]))
  const likeLocal = foldersOfKnownSessions(source, target)
  let isChanged = false
  for (const { id: theirs, path, title } of source.workspaces.filter(hasOwnTitle)) {
    const id = local.has(theirs) ? theirs : idAt.get(destinations.folderFor(path) ?? likeLocal.get(path) ?? path)
    const workspace = local.get(id ?? '')
    if (id === undefined || !workspace || hasOwnTitle(workspace) || workspace.title === title) continue
    local.set(id, { ...workspace, title })
    report.notes.push(msg('restore.title-back', { path: workspace.path, title }))
    isChanged = true
  }
  return isChanged ? withWorkspaces(target.registry, local) : target.registry
}
