// What --setup adds to a restore: files, the workspaces that have no session, and a list of what is left to do.
import * as z from 'zod/mini'
import type { Group } from '../../changes/plan.js'
import { inRoot, resolveRoot } from '../../dsh/layout.js'
import type { ArrivingSetup } from '../../dsh/presets.js'
import { isPatchFile, profileListedIn, whyNotSetup } from '../../dsh/setup.js'
import type { Home } from '../../dsh/storage/registry-edit.js'
import { emptyRegistry, readRegistry, workspacesOf } from '../../dsh/storage/registry.js'
import { msg, type Text } from '../../messages/message.js'
import { hasBytes, type PlainFile, setupOf, type Source } from '../../sources/source.js'
import { collect } from '../../system/chunks.js'
import { attempt } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { parseJson } from '../../system/json.js'
import { statOf } from '../../system/read.js'
import { shellWord } from '../../system/words.js'
import type { Destinations } from './destinations.js'
import { isSafePath, planSetupFiles, type SetupOutcome } from './setup-files.js'
import type { Target } from './target.js'

export interface RestoredSetup {
  files: SetupOutcome[]
  /** The folders of the workspaces with no session that were added. */
  workspaces: string[]
  /** What the user has still to do, in order. */
  todo: string[]
}

export interface SetupTask {
  source: Source
  target: Target
  destinations: Destinations
  replaces: boolean
}

const pluginListSchema = z.object({ dependencies: z.record(z.string(), z.string()) })

/** For a restore without --setup. */
export function suggestSetup(source: Source, root: string, job: Job): void {
  const isMissing = ({ path, file }: PlainFile): boolean =>
    isSafePath(path) && !whyNotSetup(path) && attempt(() => statOf(inRoot(root, path)))?.size !== file.size
  const count = setupOf(source).filter(hasBytes).filter(isMissing).length
  const empty = source.workspaces.filter(({ sessionIds }) => sessionIds.length === 0)
  const local = workspacesOf(readRegistry(root).value ?? emptyRegistry(false))
  const titles = new Set([...local.values()].map(({ title }) => title))
  const workspaces = empty.filter(({ id, title }) => !local.has(id) && !titles.has(title)).length
  const missing = [
    ...(count > 0 ? [msg('setup.suggested-files', { count })] : []),
    ...(workspaces > 0 ? [msg('setup.total-workspaces', { count: workspaces })] : []),
  ]
  if (missing.length > 0) job.notes.push(msg('setup.suggested', { missing }))
}

export interface SetupPlan {
  groups: Group[]
  /** The empty workspaces. */
  homes: Home[]
  arriving: ArrivingSetup
  setup: RestoredSetup
}

export async function planSetup(task: SetupTask, job: Job): Promise<SetupPlan> {
  const { source, target, replaces } = task
  const { path: root, logs } = target.state
  const files = setupOf(source)
  if (files.length === 0) job.notes.push(msg('setup.none', { location: source.location }))
  const hasCompressedLogs = source.compressed && logs.length + source.sessions.length > 0
  const { groups, outcomes } = await planSetupFiles(files.filter(hasBytes), { root, replaces, hasCompressedLogs }, job)
  const homes = emptyWorkspaces(task, job)

  const inPlace = new Set(
    outcomes.filter(({ action }) => !['skip', 'conflict'].includes(action)).map(({ path }) => path),
  )
  const todo = [
    ...files.filter((file) => !hasBytes(file)).flatMap((file) => remakeByHand(file, root)),
    ...(await installCommands(
      files.filter(({ path }) => inPlace.has(path)),
      root,
    )),
    msg('setup.todo-sign-in'),
  ]
  const setup = { files: outcomes, workspaces: homes.map(({ path }) => path), todo: todo.map((text) => job.say(text)) }
  return { groups, homes, arriving: await arrivingIn(groups), setup }
}

async function arrivingIn(groups: Group[]): Promise<ArrivingSetup> {
  const steps = groups.flatMap((group) => group.steps)
  const patches: string[] = []
  for (const { path, content } of steps)
    if (content && isPatchFile(path)) patches.push((await collect(content())).toString())
  return { paths: steps.map(({ path }) => path), patches }
}

/** One whose folder is not found holds up nothing. */
function emptyWorkspaces({ source, target, destinations }: SetupTask, job: Job): Home[] {
  const local = workspacesOf(target.registry)
  const localPaths = new Set([...local.values()].map(({ path }) => path))
  const homes: Home[] = []
  for (const workspace of source.workspaces) {
    if (workspace.sessionIds.length > 0 || local.has(workspace.id)) continue
    const path = destinations.findWithoutAsking(workspace.path)
    if (path === undefined)
      job.notes.push(msg('setup.workspace-not-found', { title: workspace.title, path: workspace.path }))
    else if (!localPaths.has(path)) homes.push({ path, like: workspace })
  }
  return homes
}

/** A link from a source could point anywhere, so none is made. */
function remakeByHand({ path, link }: PlainFile, root: string): Text[] {
  if (!isSafePath(path) || attempt(() => statOf(inRoot(root, path)))) return []
  return [link === undefined ? msg('setup.todo-omitted', { path }) : msg('setup.todo-link', { path, link })]
}

async function installCommands(files: PlainFile[], root: string): Promise<Text[]> {
  const commands: Text[] = []
  for (const { path, file } of files) {
    const profile = profileListedIn(path)
    if (profile === undefined) continue
    const plugins = Object.keys(parseJson(pluginListSchema, await collect(file.read())).value?.dependencies ?? {})
    if (plugins.length === 0) continue
    const command = `dsh plugin --profile ${shellWord(profile)} install`
    const isUsualRoot = root === resolveRoot(undefined)
    commands.push(
      isUsualRoot
        ? msg('setup.todo-plugins', { plugins, command })
        : msg('setup.todo-plugins-in', { plugins, command, root }),
    )
  }
  return commands
}
