import { join } from 'node:path'
import { inRoot, SESSIONS, slugOf } from '../dsh/layout.js'
import { memoize } from '../system/collections.js'
import { caseRuleAt, Spellings } from '../system/letter-case.js'

/**
 * DSH takes a log in a folder of another letter case only if the real paths agree. Where they do not, a project cannot
 * be stored beside one whose slug differs in case alone.
 *
 * Ask the result about each project that a plan writes to. It gives the folder that is in the way, if one is.
 */
export function slugClashes(root: string): (cwd: string | undefined) => string | undefined {
  const sessions = inRoot(root, SESSIONS)
  const spellings = new Spellings()
  return memoize((cwd) => {
    const slug = slugOf(cwd)
    const listed = spellings.nameIn(sessions, slug)
    return listed !== slug && caseRuleAt(sessions) === 'unresolved' ? join(sessions, listed) : undefined
  })
}
