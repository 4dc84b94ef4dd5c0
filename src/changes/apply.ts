// The executor: stage, flush, journal, switch.
import fs from 'node:fs'
import { posix, relative, resolve } from 'node:path'
import { byVersion, inRoot } from '../dsh/layout.js'
import type { Root } from '../dsh/root.js'
import { msg } from '../messages/message.js'
import { idOfFile } from '../session/group.js'
import { flatten, sum } from '../system/collections.js'
import { filesAtOnce, mapConcurrently } from '../system/concurrency.js'
import { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { readFile } from '../system/read.js'
import { makeFolder, missingFolders, PRIVATE_FOLDER, writeFile } from '../system/write.js'
import { abandon, commit, flusherFor, foldersTouched, stepsOf, sweep } from './conclude.js'
import { entryFolder, entryIds } from './history.js'
import { type Journal, type JournalStep, readJournal, savedPath, writeJournal } from './journal.js'
import type { RunningDsh } from './live.js'
import { type Plan, stampAt, stampOf, type Step } from './plan.js'
import { isSharedStorage } from './rebase.js'
import { finish } from './recover.js'
import { besidePath, duplicate, switchStep, unswitchStep } from './switch.js'
import { writeStaged } from './written-log.js'

function journalOf({ path: root, logs }: Root, { kind, summary, undoes, groups, folders = [] }: Plan): Journal {
  const needed = flatten(groups, ({ steps }) => steps.map(({ path }) => inRoot(root, posix.dirname(path))))
  const topVersions = new Map(logs.toSorted(byVersion).map((log) => [idOfFile(log), log.version]))
  const inside = inRoot(root, '')
  let index = 0
  return {
    version: 1,
    id: (entryIds(root).at(-1) ?? 0) + 1,
    kind,
    summary,
    time: Date.now(),
    undoes,
    folders: missingFolders([...folders, ...needed]).map((folder) =>
      folder.startsWith(inside) ? folder.slice(inside.length) : relative(root, folder),
    ),
    groups: groups.map(({ session, irreplaceable, steps }) => ({
      session,
      irreplaceable,
      topVersion: topVersions.get(session ?? ''),
      steps: steps.map(({ path, before }) => ({ index: index++, path, before })),
    })),
  }
}

function expectUnchanged(root: string, { path, before }: JournalStep): void {
  if (stampAt(root, path) === before) return
  throw new PackError('root-changed', msg('changes.changed-meanwhile', { path: inRoot(root, path) }))
}

async function stage(root: string, journal: Journal, planned: Step[], job: Job): Promise<void> {
  const { id } = journal
  // Two of them are one folder if they differ only in a letter case that the disk ignores.
  for (const folder of journal.folders) fs.mkdirSync(resolve(root, folder), { mode: PRIVATE_FOLDER, recursive: true })
  const flusher = flusherFor(root, journal)
  const bytes = sum(planned, ({ size = 0 }) => size)
  job.begin('Writing', bytes)

  await mapConcurrently(stepsOf(journal), filesAtOnce(bytes, planned.length), async (step) => {
    const { content, mode } = planned[step.index]!
    const [path, staged] = [inRoot(root, step.path), besidePath(root, id, step, 'new')]
    if (step.before !== undefined) {
      expectUnchanged(root, step)
      // After a crash, an editor that saved in place would change a hard link's bytes too, and hide its own edit.
      await (isSharedStorage(step.path)
        ? writeFile(savedPath(root, id, step), readFile(path))
        : duplicate(path, savedPath(root, id, step)))
      if (content) await duplicate(path, besidePath(root, id, step, 'old'))
    }
    if (!content) return
    const stats = await writeStaged(step, staged, content(), { mode, flush: flusher.eachFile, job })
    flusher.noteWritten(stats.size)
    step.after = stampOf(stats)
    if (isSharedStorage(step.path)) await writeFile(savedPath(root, id, step, 'after'), readFile(staged))
  })
  await flusher.flush(foldersTouched(root, journal))
}

async function prepareSwitch(root: string, journal: Journal, plan: Plan, job: Job): Promise<void> {
  await makeFolder(entryFolder(root, journal.id))
  await writeJournal(root, journal, 'staging')
  const steps = flatten(plan.groups, (group) => group.steps)
  await stage(root, journal, steps, job)
  await plan.confirm?.()
  await writeJournal(root, journal, 'switching')
}

/**
 * DSH may use whatever has become visible, so nothing is rolled back. The change is finished as an interrupted one is,
 * leaving alone each session that DSH has touched meanwhile. After an error, the next change takes over.
 */
export async function applyLive(state: Root, plan: Plan, dsh: RunningDsh, job: Job): Promise<number> {
  const { path: root } = state
  const journal = { ...journalOf(state, plan), live: true }
  try {
    await prepareSwitch(root, journal, plan, job)
  } catch (error) {
    await abandon(root, journal).catch(() => {})
    throw error
  }
  for (const session of await finish(root, journal, job, dsh))
    job.problems.push({ code: 'session-open', session, message: msg('plugin.session-open', { session }) })
  await sweep(root, readJournal(root, journal.id, 'done'), journal)
  return journal.id
}

/** Applies all of a plan or none of it, and returns its number in the history. The caller holds the root's lock. */
export async function applyPlan(state: Root, plan: Plan, job: Job): Promise<number> {
  const { path: root } = state
  const journal = journalOf(state, plan)
  const switched: { step: JournalStep; group: JournalStep[] }[] = []
  try {
    await prepareSwitch(root, journal, plan, job)
    for (const { steps: group } of journal.groups) {
      for (const step of group) {
        await job.advance()
        expectUnchanged(root, step)
        await switchStep(root, journal.id, step, group)
        switched.push({ step, group })
      }
    }
    await commit(root, journal)
  } catch (error) {
    try {
      for (const { step, group } of switched.reverse()) await unswitchStep(root, journal.id, step, group)
      await abandon(root, journal)
    } catch {
      // The journal stays, so the next writing command takes over. The first error is the one to report.
    }
    throw error
  }
  try {
    await sweep(root, journal)
  } catch {
    job.notes.push(msg('changes.temporary-files-left'))
  }
  return journal.id
}
