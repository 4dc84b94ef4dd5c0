// Which DSH uses a home. No file says so outright, so this goes by what each leaves behind.
import { attempt } from '../system/errors.js'
import { readWhole, statOf } from '../system/read.js'
import type { DshVersion } from './dsh-version.js'
import { inRoot, SESSION_LOCK } from './layout.js'
import type { Root } from './root.js'

/** 0.2 gives its credentials file a `version`, and 0.1 does not start on such a file. Nothing else of it is looked at. */
function hasVersionedCredentials(root: string): boolean {
  return !!attempt(() => /^version:/m.test(readWhole(inRoot(root, '.credentials.yaml')).toString()))
}

/**
 * A log's format is no evidence, since a restore brings logs of any format. A home on which no DSH has left a mark
 * counts as one of 0.2, which is what would be installed for it today.
 */
export function dshOfHome({ path: root, logs, cache }: Root): DshVersion {
  if (hasVersionedCredentials(root)) return '0.2'
  if (cache.hasFolder !== cache.hasAggregate) return cache.hasFolder ? '0.2' : '0.1'
  // An upgrade leaves both caches, and so does a restore into an empty home.
  const has = (path: string): boolean => statOf(inRoot(root, path)) !== undefined
  const wasStartedBy01 = has('profiles/node_modules')
  const wasOpenedBy02 = (): boolean => logs.some(({ folder }) => has(`${folder}/${SESSION_LOCK}`))
  return wasStartedBy01 && !wasOpenedBy02() ? '0.1' : '0.2'
}
