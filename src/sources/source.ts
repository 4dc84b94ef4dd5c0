// A root, an archive and a snapshot all give a Source. So there is one selection, one copy and one merge.
import type { AttachmentRef } from '../dsh/attachments.js'
import type { HeldFile } from '../dsh/log/live-log.js'
import type { Log } from '../dsh/log/log.js'
import type { Workspace } from '../dsh/storage/registry.js'
import type { Text } from '../messages/message.js'
import type { Session } from '../session/session.js'
import { flatten } from '../system/collections.js'
import type { Job } from '../system/job.js'
import type { SourceFile } from '../system/source-file.js'

export interface Machine {
  host: string
  platform: string
  /** The user's home folder. */
  home: string
}

export interface ListedWorkspace extends Workspace {
  id: string
}

/** A file that travels as bytes. */
export interface PlainFile {
  file: SourceFile
  /** Where it was in its root. */
  path: string
  /** The session that it lay beside. A file with none is part of the set-up. */
  session?: string
  /** Where it pointed, if it was a link. It then has no bytes. */
  link?: string
  /** It seemed to hold a secret, or was too large. It then has no bytes. */
  omitted?: boolean
  executable?: boolean
  /** Changes when its folder is deleted and made again. */
  folderId?: string
}

/** Where a root keeps what `sync` tells other machines. Every snapshot carries it, and no restore writes it. */
export const SYNC_LEDGER = '.dsh-pack/sync/ledger.json.gz'

export function isSetupFile({ path, session }: Pick<PlainFile, 'path' | 'session'>): boolean {
  return session === undefined && path !== SYNC_LEDGER
}

/** A file that DSH would take for a log, but that is no generation of a session. */
export interface Stray extends PlainFile {
  session: string
  code: string
  cause: Text
}

/** Sessions and files that can be read in any order. It never changes: the functions below give another. */
export interface Source {
  /** For messages. */
  readonly location: Text
  readonly createdAt: number
  readonly machine: Machine
  readonly compressed: boolean
  readonly workspaces: ListedWorkspace[]
  readonly sessions: Session[]
  readonly strays: Stray[]
  readonly files: PlainFile[]
  /** Workspaces with no session stay listed. They are part of the set-up. */
  readonly listsEveryWorkspace?: boolean
  /** Its set-up files have not been searched for secrets. */
  readonly hasUncheckedSetup?: boolean
  /** Whether a session's folder no longer existed on its own machine. */
  isFolderGone(folder: string): boolean
  /** Where links can give the credential files other names. */
  isCredentialFile?(file: SourceFile): boolean
  /** The same for a copy of one, which takes reading the file. */
  isCredentialCopy?(file: SourceFile): Promise<boolean>
  hasAttachment(ref: AttachmentRef): boolean
  /** Reading the file to its end throws if its bytes are not those that its name promises. */
  attachment(ref: AttachmentRef): Promise<SourceFile | 'missing' | 'altered'>
  /** Where files may change: one as it is at this instant. Holding and reading it may throw `UnreadableFile`. */
  hold?(file: SourceFile): Promise<HeldFile>
  /** Where damage costs single files: `chosen` without them. Each is a problem. */
  withoutRot?(chosen: Source, job: Job): Promise<Source>
  /** Where damage anywhere spoils the whole: checks what has not been read yet. */
  checkUnread?(job: Job): Promise<void>
}

/** A source that keeps files open until it is closed. */
export interface OpenSource {
  readonly source: Source
  close(): void
}

export function logsOf({ sessions }: Source): Log[] {
  return flatten(sessions, ({ logs }) => logs)
}

export function filesOf(source: Source): SourceFile[] {
  return [...logsOf(source), ...[...source.strays, ...source.files].map(({ file }) => file)]
}

export function workspacesBySession({ workspaces }: Source): Map<string, ListedWorkspace> {
  const bySession = new Map<string, ListedWorkspace>()
  for (const workspace of workspaces) for (const id of workspace.sessionIds) bySession.set(id, workspace)
  return bySession
}

/** These sessions, and nothing that names any other. The set-up stays. */
export function narrow(source: Source, sessions: Session[], strays = source.strays): Source {
  const ids = new Set(sessions.map(({ id }) => id))
  const workspaces = source.workspaces
    .map((workspace) => ({ ...workspace, sessionIds: workspace.sessionIds.filter((id) => ids.has(id)) }))
    .filter(({ sessionIds }) => source.listsEveryWorkspace || sessionIds.length > 0)
  for (const { session } of strays) ids.add(session)
  const files = source.files.filter(({ session }) => session === undefined || ids.has(session))
  return { ...source, workspaces, sessions, strays, files }
}

export function setupOf({ files }: Source): PlainFile[] {
  return files.filter(isSetupFile)
}

export function hasBytes({ link, omitted }: PlainFile): boolean {
  return link === undefined && !omitted
}

export function withoutSetup(source: Source): Source {
  const files = source.files.filter(({ session }) => session !== undefined)
  return narrow({ ...source, files, listsEveryWorkspace: false }, source.sessions)
}

/** Leaves out files, and the sessions that then have no log. A log that stays may be replaced. */
export function withoutFiles(
  source: Source,
  isLeftOut: (file: SourceFile) => boolean,
  replace: (log: Log) => Log = (log) => log,
): Source {
  const sessions = flatten(source.sessions, (session) => {
    const logs = session.logs.filter((log) => !isLeftOut(log)).map(replace)
    if (session.logs.every((log, at) => log === logs[at])) return [session]
    return logs.length > 0 ? [session.with({ logs })] : []
  })
  const stays = ({ file }: PlainFile): boolean => !isLeftOut(file)
  return narrow({ ...source, files: source.files.filter(stays) }, sessions, source.strays.filter(stays))
}
