// The files that lay beside a source's logs. Their names and contents are untrusted.
import { type Group, stampOf, type Step } from '../../changes/plan.js'
import { sessionFolder } from '../../dsh/layout.js'
import { isCredential, nameInSession, occupantOf, safeName } from '../../dsh/side-files.js'
import { type Message, msg } from '../../messages/message.js'
import type { PlainFile, Source } from '../../sources/source.js'
import { keyBy } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { TakenNames } from '../../system/letter-case.js'
import { hasSameContent } from '../../system/source-file.js'
import type { SessionOutcome } from './draft.js'
import type { Target } from './target.js'

/** A file goes only into its own session's folder, and over a different file only if `replaces`. */
export async function sideFileGroups(
  source: Source,
  target: Target,
  outcomes: SessionOutcome[],
  replaces: boolean,
  job: Job,
): Promise<Group[]> {
  const placed = keyBy(
    outcomes.filter(({ action }) => action !== 'skip'),
    ({ id }) => id,
  )
  const groups: Group[] = []
  for (const [session, files] of Map.groupBy(source.files, (file) => file.session)) {
    if (session === undefined) continue
    const outcome = placed.get(session)
    const folder = outcome && new SessionFolder(target, outcome, replaces)
    for (const file of files) {
      const result = folder ? await folder.stepsFor(file) : msg('restore.side-file-no-session')
      if (!Array.isArray(result)) {
        job.notes.push(msg('restore.side-file-left-out', { path: file.path, reason: result }))
      } else if (result.length > 0) {
        const irreplaceable = result.some(({ before }) => before !== undefined) || undefined
        groups.push({ session, steps: result, irreplaceable })
      }
      await job.advance()
    }
  }
  return groups
}

/** The names that arriving files get in one session's folder. */
export class SideFileNames {
  readonly #names = new TakenNames()

  /** The name for the file that was at this path, or why it gets none. */
  take(original: string): string | Message {
    const name = safeName(nameInSession(original) ?? '')
    if (name === undefined) return msg('restore.side-file-unsafe')
    if (isCredential(name)) return msg('sources.credential')
    return this.#names.take(name) ? name : msg('restore.side-file-name-taken')
  }
}

class SessionFolder {
  readonly #root: string
  readonly #folder: string
  /** Where the session is now. It differs if the restore also moves it, and its files then follow. */
  readonly #folderNow: string
  readonly #replaces: boolean
  readonly #names = new SideFileNames()

  constructor({ state, sessions }: Target, { id, to }: SessionOutcome, replaces: boolean) {
    this.#root = state.path
    this.#folder = sessionFolder({ id, cwd: to ?? undefined })
    this.#folderNow = sessions.get(id)?.[0]?.folder ?? this.#folder
    this.#replaces = replaces
  }

  /** The steps that write a file, or why it is left out. There are none if it is here already. */
  async stepsFor({ file, path: original }: PlainFile): Promise<Step[] | Message> {
    const name = this.#names.take(original)
    if (typeof name !== 'string') return name
    const there = occupantOf(this.#root, this.#folder, name)
    const occupant = there === 'none' ? occupantOf(this.#root, this.#folderNow, name) : there
    if (occupant === 'other') return msg('restore.side-file-name-taken')

    const step: Step = { path: `${this.#folder}/${name}`, content: () => file.read(), size: file.size }
    if (occupant === 'none') return [step]
    if (await hasSameContent(occupant, file)) return []
    if (!this.#replaces) return msg('restore.side-file-differs')
    const before = stampOf(occupant.stats)
    return occupant.path === step.path ? [{ ...step, before }] : [{ path: occupant.path, before }, step]
  }
}
