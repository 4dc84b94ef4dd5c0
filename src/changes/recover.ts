// Finishes or rolls back a change that was interrupted. DSH may have run since.
import { takeInventory } from '../dsh/inventory.js'
import { inRoot, logFormatAt } from '../dsh/layout.js'
import type { LogFile } from '../dsh/log-file.js'
import { parentOf } from '../dsh/log/header.js'
import { msg } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { removeFile, writeAtomically } from '../system/write.js'
import { abandon, commit, sweep } from './conclude.js'
import { everyLog } from './every-log.js'
import { deleteEntry, emptyFreedEntry, entryIds, hasStage, STATE_FOLDER } from './history.js'
import { type Journal, type JournalGroup, type JournalStep, readJournal, writeJournal } from './journal.js'
import { editLists, type RunningDsh, whileHeld } from './live.js'
import { nameOfKind } from './plan.js'
import { isSharedStorage, rebaseStorage, versionsOf } from './rebase.js'
import { besidePath, progressOf, switchStep, unswitchStep } from './switch.js'
import { digestInPath, findUnused } from './unused-attachments.js'

export interface Recovered {
  kind: Journal['kind']
  /** Otherwise it was rolled back. */
  isDone: boolean
}

export async function recover(root: string, job: Job, dsh?: RunningDsh): Promise<Recovered[]> {
  const recovered: Recovered[] = []
  for (const id of entryIds(root)) {
    if (!hasStage(root, id, 'staging')) {
      if (hasStage(root, id, 'freed')) emptyFreedEntry(root, id)
      else if (!hasStage(root, id, 'done') && !hasStage(root, id, 'kept')) deleteEntry(root, id)
      continue
    }
    const planned = readJournal(root, id, 'staging')
    if (dsh && !planned.live) throw new PackError('dsh-running', msg('plugin.unfinished', { root }))
    const skipped = hasStage(root, id, 'switching')
      ? await finish(root, readJournal(root, id, 'switching'), job, dsh)
      : []
    for (const session of skipped)
      job.notes.push(msg('changes.left-alone', { session, kind: nameOfKind(planned.kind) }))
    const isDone = hasStage(root, id, 'done')
    if (isDone) await sweep(root, readJournal(root, id, 'done'), planned)
    else await abandon(root, planned)
    recovered.push({ kind: planned.kind, isDone })
    const change = { kind: nameOfKind(planned.kind), summary: planned.summary }
    job.notes.push(msg(isDone ? 'changes.finished-first' : 'changes.rolled-back-first', change))
  }
  return recovered
}

/** Switches what is staged, and commits it. Returns the sessions that it has left alone. */
export async function finish(root: string, journal: Journal, job: Job, dsh?: RunningDsh): Promise<Set<string>> {
  const logs = Map.groupBy((await takeInventory(root, job)).logs, (log) => log.header?.id)
  const skipped = new Set<string>()
  const groups: JournalGroup[] = []
  let unused: Set<string> | undefined
  for (const group of journal.groups) {
    const { session = '' } = group
    const [first] = group.steps
    const digest = digestRemovedBy(group)
    if (takesSubagentFrom(skipped, group, logs.get(session) ?? [])) skipped.add(session)
    let steps: JournalStep[]
    if (first && isSharedStorage(first.path))
      steps = dsh ? [first] : await finishStorage(root, journal.id, first, skipped)
    else if (digest !== undefined) {
      // These groups follow those of the logs, so the sessions that stay are known by now.
      unused ??= await stillUnused(root, journal, job)
      steps = unused.has(digest)
        ? await finishGroup(root, journal, group, [], false)
        : await putBack(root, journal.id, group.steps)
    } else {
      const work = (): Promise<JournalStep[]> =>
        finishGroup(root, journal, group, logs.get(session) ?? [], skipped.has(session))
      steps = (await (dsh ? whileHeld(dsh, root, group, work) : work())) ?? stepsDone(root, journal.id, group.steps)
    }
    if (steps.length > 0) groups.push({ ...group, steps })
    else if (session && group.steps.some(({ path }) => logFormatAt(path))) skipped.add(session)
  }
  if (dsh) await editLists(dsh, root, { ...journal, groups }, skipped, job)
  await writeJournal(root, { ...journal, groups }, 'switching')
  await commit(root, journal)
  return skipped
}

function stepsDone(root: string, id: number, steps: JournalStep[]): JournalStep[] {
  return steps.filter((step) => progressOf(root, id, step) === 'done')
}

/** Whether the group takes a subagent out of the root, although its parent is among those that stay. */
function takesSubagentFrom(staying: Set<string>, { steps }: JournalGroup, sessionLogs: LogFile[]): boolean {
  if (steps.some(({ path, after }) => after !== undefined && logFormatAt(path))) return false
  return sessionLogs.some(({ header }) => header && staying.has(parentOf(header) ?? ''))
}

function digestRemovedBy({ steps: [first] }: JournalGroup): string | undefined {
  return first && first.after === undefined ? digestInPath(first.path) : undefined
}

async function stillUnused(root: string, { groups }: Journal, job: Job): Promise<Set<string>> {
  const digests = groups.flatMap((group) => digestRemovedBy(group) ?? [])
  const logs = await everyLog(root, await takeInventory(root, job), job)
  return (await findUnused(digests, logs, job)).unused
}

/** Returns the steps that are in place afterwards: none. */
async function putBack(root: string, id: number, steps: JournalStep[]): Promise<JournalStep[]> {
  for (const step of stepsDone(root, id, steps).reverse()) await unswitchStep(root, id, step, steps)
  return []
}

/**
 * Returns the steps that are in place afterwards. A power cut may keep later steps and lose earlier ones, so even the
 * group of a session that `isLeftAlone` may have begun.
 */
async function finishGroup(
  root: string,
  { id }: Journal,
  { steps, topVersion = -1 }: JournalGroup,
  sessionLogs: LogFile[],
  isLeftAlone: boolean,
): Promise<JournalStep[]> {
  const progress = new Map(steps.map((step) => [step, progressOf(root, id, step)]))
  const those = (state: string): JournalStep[] => steps.filter((step) => progress.get(step) === state)
  // DSH may have made a new generation out of a log that the group is about to move or replace.
  const hasNewLog =
    steps.some(({ path }) => logFormatAt(path)) &&
    sessionLogs.some(({ path, version }) => version > topVersion && !steps.some((step) => step.path === path))
  const hasShownFile = those('done').some(({ path, after }) => after !== undefined && !path.startsWith(STATE_FOLDER))
  const isVisible = hasShownFile || those('done').length === steps.length

  if (!isVisible && (isLeftAlone || hasNewLog || those('stale').length > 0)) return putBack(root, id, steps)
  for (const step of those('waiting')) await switchStep(root, id, step, steps)
  return steps.filter((step) => progress.get(step) !== 'stale')
}

async function finishStorage(
  root: string,
  id: number,
  step: JournalStep,
  skipped: Set<string>,
): Promise<JournalStep[]> {
  const { before, after, current } = versionsOf(root, id, step)
  const result = rebaseStorage(step.path, before, after, current, skipped)
  if (!result) return []
  if (result.bytes)
    await writeAtomically(inRoot(root, step.path), [result.bytes], { temporary: besidePath(root, id, step, 'new') })
  else removeFile(inRoot(root, step.path))
  return [step]
}
