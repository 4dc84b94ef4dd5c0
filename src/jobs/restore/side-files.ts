// The files that lay beside a source's logs. Their names and contents are untrusted.
import { posix } from 'node:path'
import { type Group, stampOf, type Step } from '../../changes/plan.js'
import { byVersion, sessionFolder } from '../../dsh/layout.js'
import { isCredential, nameInSession, occupantOf, safeName } from '../../dsh/side-files.js'
import { type Message, msg } from '../../messages/message.js'
import { compareSessions } from '../../session/compare-sessions.js'
import { rewriteLog } from '../../session/rewrite.js'
import type { Session } from '../../session/session.js'
import { copyWithFurtherTurns } from '../../session/spare-copies.js'
import type { PlainFile, Source } from '../../sources/source.js'
import { groupBy, keyBy } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { TakenNames } from '../../system/letter-case.js'
import { hasSameContent } from '../../system/source-file.js'
import type { SessionOutcome } from './draft.js'

/** Each session gains the turns that only a copy beside its log has. */
export async function withSpareTurns(source: Source, job: Job): Promise<Source> {
  const files = groupBy(source.files, ({ session }) => session)
  const sessions: Session[] = []
  for (let session of source.sessions) {
    for (const file of files.get(session.id) ?? []) session = await mergeSpare(session, file, job)
    sessions.push(session)
  }
  return { ...source, sessions }
}

async function mergeSpare(session: Session, { file, path }: PlainFile, job: Job): Promise<Session> {
  const { id, header } = session
  await job.advance()
  const spare = await copyWithFurtherTurns(file, session.logs)
  if (!spare) return session
  const { outcome, replacements, retitled, outdated } = await compareSessions(session.logs, [spare])
  const names = { id, name: posix.basename(path) }
  if (outcome === 'conflict')
    job.problems.push({ code: 'spare-copy', session: id, path, message: msg('restore.spare-conflict', names) })
  if (replacements.length === 0) return session

  job.notes.push(msg('restore.spare-merged', names))
  const logs = keyBy(
    session.logs.filter((log) => !outdated.includes(log)),
    ({ version }) => version,
  )
  for (const { log, rename } of retitled ? [...replacements, retitled] : replacements) {
    const merged = await rewriteLog(log, { cwd: header.cwd, rename })
    await merged.facts()
    logs.set(merged.version, merged)
  }
  return session.with({ logs: [...logs.values()].sort(byVersion) })
}

/** A file goes only into its own session's folder, and over a different file only if `replaces`. */
export async function sideFileGroups(
  source: Source,
  root: string,
  outcomes: SessionOutcome[],
  replaces: boolean,
  job: Job,
): Promise<Group[]> {
  const placed = keyBy(
    outcomes.filter(({ action }) => action !== 'skip'),
    ({ id }) => id,
  )
  const groups: Group[] = []
  for (const [session, files] of groupBy(source.files, (file) => file.session)) {
    if (session === undefined) continue
    const outcome = placed.get(session)
    const folder =
      outcome && new SessionFolder(root, sessionFolder({ id: session, cwd: outcome.to ?? undefined }), replaces)
    for (const file of files) {
      const result = folder ? await folder.stepFor(file) : msg('restore.side-file-no-session')
      if (result === undefined) continue
      if ('code' in result) job.notes.push(msg('restore.side-file-left-out', { path: file.path, reason: result }))
      else groups.push({ session, steps: [result], irreplaceable: result.before === undefined ? undefined : true })
      await job.advance()
    }
  }
  return groups
}

class SessionFolder {
  readonly #root: string
  readonly #folder: string
  readonly #replaces: boolean
  readonly #names = new TakenNames()

  constructor(root: string, folder: string, replaces: boolean) {
    this.#root = root
    this.#folder = folder
    this.#replaces = replaces
  }

  /** The step that writes a file, or why there is none. Undefined if the file is here already. */
  async stepFor({ file, path: original }: PlainFile): Promise<Step | Message | undefined> {
    const name = safeName(nameInSession(original) ?? '')
    if (name === undefined) return msg('restore.side-file-unsafe')
    if (isCredential(name)) return msg('sources.credential')
    const occupant = occupantOf(this.#root, this.#folder, name)
    if (occupant === 'other' || !this.#names.take(name)) return msg('restore.side-file-name-taken')

    const step: Step = { path: `${this.#folder}/${name}`, content: () => file.read(), size: file.size }
    if (occupant === 'none') return step
    if (await hasSameContent(occupant, file)) return undefined
    return this.#replaces ? { ...step, before: stampOf(occupant.stats) } : msg('restore.side-file-differs')
  }
}
