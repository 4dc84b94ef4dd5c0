import { posix } from 'node:path'
import { linkAbove } from '../../dsh/inventory.js'
import { inRoot } from '../../dsh/layout.js'
import type { Root } from '../../dsh/root.js'
import { filesAt } from '../../dsh/side-files.js'
import { idOfFile } from '../../session/group.js'
import { flatten, keyBy } from '../../system/collections.js'
import { attempt } from '../../system/errors.js'
import { readWhole } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'
import type { PlainFile } from '../source.js'

const MAX_CREDENTIAL_FILE_BYTES = 64 * 1024

/** What plugins and other tools keep in sessions' folders. */
export function filesBesideLogs({ path: root, logs, others }: Root): PlainFile[] {
  if (others.length === 0) return []
  const logIn = keyBy(logs, ({ folder }) => folder)
  return flatten(others, (path) => {
    const log = logIn.get(posix.dirname(path))
    return log ? filesAt(root, path).map((file) => ({ file, path: file.path, session: idOfFile(log) })) : []
  })
}

/** The paths of the files in sessions' folders that have no log. They belong to no session, so nothing copies them. */
export function filesWithoutLog({ path: root, logs, others, links }: Root): string[] {
  if (others.length === 0) return []
  const withLog = new Set(logs.map(({ folder }) => folder))
  // A link may lead anywhere.
  const alone = others.filter((path) => !withLog.has(posix.dirname(path)) && !linkAbove(links, path))
  return flatten(alone, (path) => filesAt(root, path)).map(({ path }) => path)
}

/** The test says no if a file cannot be read: that must not cost the sessions their backup. */
export function credentialCopyTestFor(root: string): (file: SourceFile) => Promise<boolean> {
  let lines: Set<string> | undefined
  return async ({ path, size }) => {
    if (size > MAX_CREDENTIAL_FILE_BYTES) return false
    const { credentialLinesOf, isCopyOfCredentials } = await import('../../secrets/own-credentials.js')
    lines ??= attempt(() => credentialLinesOf(root))
    return attempt(() => lines && isCopyOfCredentials(lines, readWhole(inRoot(root, path)))) ?? false
  }
}
