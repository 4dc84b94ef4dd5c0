import type { KnownHeader } from '../../dsh/inventory.js'
import { AGGREGATE_CACHE, inRoot, refuseSqliteRoot, REGISTRY, requireRoot } from '../../dsh/layout.js'
import { brokenLinksOf, type Listing, readRoot, type Root } from '../../dsh/root.js'
import { msg, sentences, type Text } from '../../messages/message.js'
import type { Job } from '../../system/job.js'
import { readCaches } from '../describe.js'
import { requireSessions, select, type Selection } from '../select.js'
import { type Source, withoutSetup } from '../source.js'
import { sourceOfRoot } from './root-source.js'

/** Reads a root whose sessions are to be listed or copied. */
export async function readRootToCopy(path: string, job: Job, known?: KnownHeader): Promise<Root> {
  requireRoot(path)
  refuseSqliteRoot(path)
  const root = await readRoot(path, job, known)
  for (const link of brokenLinksOf(root)) {
    const message = sentences(msg('doctor.broken-link', { path: inRoot(path, link) }), msg('doctor.fix-broken-link'))
    job.problems.push({ code: 'linked-folder', path: link, message })
  }
  return root
}

/** The chosen sessions of a root, with their cache entries. */
export async function openRoot(
  path: string,
  selection: Selection,
  job: Job,
  { listsEveryWorkspace = false } = {},
): Promise<Source> {
  const root = await readRootToCopy(path, job)
  const source = await select(sourceOfRoot(root, { listsEveryWorkspace }), selection, job)
  await readCaches(source.sessions, job)
  reportStorages(root, job)
  return source
}

/** Call it once the cache entries have been read, since the aggregate is read only if one needs it. */
export function reportStorages({ path: root, registry, cache }: Listing, job: Job): void {
  const report = (path: string, cause: Text, loss: Text): void => {
    const message = msg('sources.bad-storage', { path: inRoot(root, path), loss, reason: cause })
    job.problems.push({ code: 'bad-storage', message, path })
  }
  if (registry.fault) report(REGISTRY, registry.fault, msg('sources.labels'))
  if (cache.fault) report(AGGREGATE_CACHE, cache.fault, msg('sources.statistics'))
}

/** The sessions that a command is to take out of their place. It fails if there are none. */
export async function chooseToChange(root: Root, selection: Selection, job: Job): Promise<Source> {
  const chosen = await select(sourceOfRoot(root, { listsEveryWorkspace: true }), selection, job, { isExact: true })
  requireSessions(chosen, selection)
  return withoutSetup(chosen)
}
