// Puts a session of an earlier snapshot among the records of the newest.
import { nameInSession } from '../../dsh/side-files.js'
import { keyBy } from '../../system/collections.js'
import { attachmentFile, type PlainEntry, type WorkspaceEntry } from '../catalog/catalog.js'
import type { SessionCopy } from './earlier-copies.js'
import type { Records } from './format/records.js'

/**
 * `earlier` is the snapshot that holds the copy. The session gets every file that it had then. Those that it has gained
 * since stay, because one may be a copy of its log with later turns.
 */
export function grafted(records: Records, earlier: Records, copy: SessionCopy): Records {
  const { session } = copy
  const isOwn = (entry: PlainEntry): boolean => entry.session === session.id
  const earlierFiles = [...earlier.files.values()].filter(isOwn)
  const earlierStrays = earlier.strays.filter(isOwn)
  const paths = new Set([...session.logs, ...earlierFiles, ...earlierStrays].map(({ file }) => file))

  const contents = new Map(records.contents)
  for (const [file, content] of earlier.contents) {
    // Only the logs have recorded facts, so nothing tells which attachments the other copies refer to.
    const isMissingAttachment = file.startsWith(attachmentFile('')) && !contents.has(file)
    if (paths.has(file) || isMissingAttachment) contents.set(file, content)
  }

  // The session's folder may have been moved since.
  const names = new Set(earlierFiles.map(({ path }) => nameInSession(path)))
  const otherFiles = [...records.files.values()].filter((each) => !isOwn(each) || !names.has(nameInSession(each.path)))
  const otherStrays = records.strays.filter(({ file }) => !paths.has(file))
  return {
    ...records,
    sessions: new Map(records.sessions).set(session.id, session),
    contents,
    workspaces: withListed(records.workspaces, copy),
    files: keyBy([...otherFiles, ...earlierFiles], ({ file }) => file),
    strays: [...otherStrays, ...earlierStrays],
  }
}

/** The copy's own workspace lists the session, and no other does. */
function withListed(
  all: Records['workspaces'],
  { session: { id }, workspace: home }: SessionCopy,
): Records['workspaces'] {
  const workspaces = new Map<string, WorkspaceEntry>()
  for (const workspace of all.values())
    workspaces.set(workspace.id, { ...workspace, sessionIds: workspace.sessionIds.filter((each) => each !== id) })
  if (!home) return workspaces

  // The workspace may have been moved since, and is then here twice.
  const key = workspaces.get(home.id)?.path === home.path ? home.id : `${home.id} ${home.path}`
  const workspace = workspaces.get(key) ?? { ...home, sessionIds: [] }
  return workspaces.set(key, { ...workspace, sessionIds: [...workspace.sessionIds, id] })
}
