import fs from 'node:fs'
import { posix } from 'node:path'
import { attachmentPaths } from '../dsh/attachments.js'
import { ATTACHMENTS, byVersion, inRoot, logFormatAt, REGISTRY, STORAGES } from '../dsh/layout.js'
import { type LogFile, readFileHeader } from '../dsh/log-file.js'
import type { Root } from '../dsh/root.js'
import { whyNotSetup } from '../dsh/setup.js'
import { filesAt, nameInSession, occupantOf } from '../dsh/side-files.js'
import { wouldStrand } from '../dsh/storage/registry-rebase.js'
import { parseRegistry } from '../dsh/storage/registry.js'
import { msg, sentences } from '../messages/message.js'
import { checksumOf } from '../system/checksum.js'
import type { Chunks } from '../system/chunks.js'
import { unique } from '../system/collections.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { readFile } from '../system/read.js'
import { stepsOf } from './conclude.js'
import { everyLog } from './every-log.js'
import { entryFolder } from './history.js'
import { type Journal, type JournalGroup, type JournalStep, savedPath } from './journal.js'
import { type Group, nameOfKind, type Plan, setFile, sizeInStamp, stampAt, stampOf, type Step } from './plan.js'
import { quarantineStep } from './quarantine.js'
import { isSharedStorage, rebaseStorage, versionsOf } from './rebase.js'
import { type Since, sinceMigrated, sinceWritten } from './work-since.js'

/** The plan that takes a change back. It throws rather than discard work done since. */
export async function planUndo(state: Root, journal: Journal, job: Job): Promise<Plan> {
  const planner = new UndoPlanner(state, journal, job)
  const groups: Group[] = []
  for (const group of journal.groups) groups.push(await planner.invert(group))
  planner.refuseIfWorkedOn()
  // As on the way in, attachments are there for as long as a log refers to them.
  const placeOf = ({ steps }: Group): number => {
    if (!steps.every(({ path }) => path.startsWith(ATTACHMENTS))) return 0
    return steps.some(({ content }) => content) ? -1 : 1
  }
  groups.sort((a, b) => placeOf(a) - placeOf(b))
  return {
    kind: 'undo',
    summary: msg('common.because', { outcome: nameOfKind(journal.kind), reason: journal.summary }),
    undoes: journal.id,
    groups,
  }
}

class UndoPlanner {
  readonly #state: Root
  readonly #journal: Journal
  readonly #job: Job
  readonly #logsByFolder: Map<string, LogFile[]>
  readonly #workedOn: string[] = []
  #attachmentsInUse: Set<string> | undefined

  constructor(state: Root, journal: Journal, job: Job) {
    this.#state = state
    this.#journal = journal
    this.#job = job
    this.#logsByFolder = Map.groupBy(state.logs, ({ folder }) => folder)
  }

  async invert({ session, steps, topVersion = 0 }: JournalGroup): Promise<Group> {
    await this.#job.advance()
    const [first] = steps
    if (!first) return { steps: [] }
    if (isSharedStorage(first.path)) return { steps: [this.#invertStorage(first)] }
    if (first.path.startsWith(ATTACHMENTS) && !first.before && (await this.#isInUse(first.path))) return { steps: [] }
    if (await this.#keepsEditedFile(steps)) return { steps: [] }
    if (this.#journal.kind === 'restore' && !whyNotSetup(first.path)) return this.#invertSetup(first)

    const inverse = await this.#dropLaterGenerations(steps, topVersion)
    for (const step of steps.toReversed()) inverse.push(await this.#invertStep(step))
    const needed = inverse.filter(({ before, content }) => before !== undefined || content)
    return {
      session,
      steps: [...needed.filter(({ content }) => !content), ...needed.filter(({ content }) => content)],
      irreplaceable: steps.some((step) => this.#isBeyondProof(step) || this.#isNameTaken(step)) || undefined,
    }
  }

  /** By content, since DSH writes some of these files again at every start. One that was edited since stays. */
  async #invertSetup(step: JournalStep): Promise<Group> {
    const { path: root } = this.#state
    const { path, before, checksum } = step
    const occupant = occupantOf(root, '.', path)
    if (occupant === 'none' && before === undefined) return { steps: [] }
    if (typeof occupant !== 'string' && (await checksumOf(occupant.read())) === checksum)
      return { steps: [await this.#putBack(step, stampOf(occupant.stats))] }
    this.#job.notes.push(msg('changes.side-file-stays', { path }))
    if (before === undefined) return { steps: [] }

    // The history entry goes with the undo, and the file that was replaced would go with it.
    const content = (): Chunks => readFile(savedPath(root, this.#journal.id, step))
    const earlier = quarantineStep(path, await checksumOf(content()), sizeInStamp(before), content)
    this.#job.notes.push(msg('setup.earlier-file', { path: inRoot(root, earlier.path) }))
    return { steps: stampAt(root, earlier.path) ? [] : [earlier] }
  }

  /** A file beside a log that was edited since is not taken back. If its log moves, it follows as it is now. */
  async #keepsEditedFile(steps: JournalStep[]): Promise<boolean> {
    const step = steps.find(({ path, checksum }) => checksum !== undefined && nameInSession(path) && !logFormatAt(path))
    if (!step) return false
    const [file] = filesAt(this.#state.path, step.path)
    if (!file || (await checksumOf(file.read())) === step.checksum) return false
    if (step.before !== undefined) this.#workedOn.push(step.path)
    else if (steps.length === 1) this.#job.notes.push(msg('changes.side-file-stays', { path: step.path }))
    return true
  }

  /** Whether a log has changed and its step has no checksum to hold it to. The history then keeps it for good. */
  #isBeyondProof({ path, after, checksum }: JournalStep): boolean {
    if (!logFormatAt(path) || checksum !== undefined) return false
    const found = stampAt(this.#state.path, path)
    return found !== undefined && found !== after
  }

  /** Whether a new file lies where the change took one away from beside a log. The history then keeps it for good. */
  #isNameTaken({ path, after }: JournalStep): boolean {
    if (after !== undefined || !nameInSession(path) || logFormatAt(path)) return false
    return stampAt(this.#state.path, path) !== undefined
  }

  refuseIfWorkedOn(): void {
    if (this.#workedOn.length === 0) return
    const { kind, id } = this.#journal
    const way =
      kind === 'move'
        ? msg('changes.move-back')
        : msg('changes.replaced-files', { folder: entryFolder(this.#state.path, id) })
    throw new PackError(
      'work-since',
      msg('changes.work-since', { kind: nameOfKind(kind), sessions: unique(this.#workedOn) }),
      sentences(msg('common.nothing-changed'), way),
    )
  }

  #invertStorage(step: JournalStep): Step {
    const { path: root } = this.#state
    const { before, after, current } = versionsOf(root, this.#journal.id, step)
    const result = rebaseStorage(step.path, after, before, current)
    const [from, to, now] = (step.path === REGISTRY ? [after, before, current] : []).map(
      (bytes) => bytes && parseRegistry(bytes).value,
    )
    if (!result || (from && to && now && wouldStrand(from, to, now))) this.#workedOn.push(step.path)
    return setFile(root, step.path, result?.bytes)
  }

  async #invertStep(step: JournalStep): Promise<Step> {
    const { path: root } = this.#state
    const { path } = step
    const found = stampAt(root, path)
    const log = this.#logsByFolder.get(posix.dirname(path))?.find((each) => each.path === path)
    if (log && found !== step.after) this.#note(log, await sinceWritten(log, step))
    // A per-session cache file is only derived from its log. DSH's other storage files are the user's.
    if (posix.dirname(path) === STORAGES && found !== step.after) this.#workedOn.push(path)
    return this.#putBack(step, found)
  }

  /** `found` is the stamp of the file that is there now. */
  async #putBack(step: JournalStep, found: string | undefined): Promise<Step> {
    const { path } = step
    if (step.before === undefined) return { path, before: found }

    const saved = savedPath(this.#state.path, this.#journal.id, step)
    const { size, mode } = fs.statSync(saved)
    const format = logFormatAt(path)
    const header = format && (await readFileHeader(saved, format.compressed)).header
    return { path, before: found, content: () => readFile(saved), size, mode, header }
  }

  /** A newer DSH makes a new generation of a log that it merely opens. It goes with the log that it came from. */
  async #dropLaterGenerations(steps: JournalStep[], topVersion: number): Promise<Step[]> {
    const folders = unique(
      steps.filter(({ path, after }) => after && logFormatAt(path)).map(({ path }) => posix.dirname(path)),
    )
    const top = Math.max(topVersion, ...steps.map(({ path }) => logFormatAt(path)?.version ?? 0))
    const logs = folders.flatMap((folder) => this.#logsByFolder.get(folder) ?? []).sort(byVersion)
    const later = logs.filter(({ version }) => version > top)
    const source = logs.findLast(({ version }) => version <= top)
    for (const log of later) this.#note(log, await sinceMigrated(log, source))
    return later.map(({ path, stats }) => ({ path, before: stampOf(stats) }))
  }

  #note(log: LogFile, { work, rename }: Since): void {
    const name = log.header?.id ?? log.path
    if (work) this.#workedOn.push(name)
    else if (rename !== undefined) this.#job.notes.push(msg('changes.title-taken-back', { name, title: rename }))
  }

  /** DSH stores an attachment once, so another session may since have come to rely on the file that we put there. */
  async #isInUse(path: string): Promise<boolean> {
    this.#attachmentsInUse ??= await this.#findAttachmentsInUse()
    return this.#attachmentsInUse.has(path)
  }

  async #findAttachmentsInUse(): Promise<Set<string>> {
    const logs = await everyLog(this.#state.path, this.#state, this.#job)
    const ours = new Set(stepsOf(this.#journal).map(({ path }) => path))
    const paths = new Set<string>()
    for (const log of logs) {
      if (ours.has(log.path) || !log.header) continue
      await this.#job.advance()
      const { attachments } = await log.facts()
      for (const path of attachments.flatMap(attachmentPaths)) paths.add(path)
    }
    return paths
  }
}
