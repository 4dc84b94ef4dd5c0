// Whether DSH is running on a root: by what a process does with the root and, failing that, by its name.
import fs from 'node:fs'
import { isAbsolute } from 'node:path'
import { attempt, messageOf, PackError } from '../../system/errors.js'
import { expandHome, futureRealFolder } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { knownHomes } from './known-homes.js'
import { inRoot, resolveRoot, SESSIONS, STORAGES } from '../layout.js'
import type { Candidate, Handles } from './candidate.js'
import { watchesFolder } from './linux-processes.js'
import { candidateProcesses } from './processes.js'

export type Use = 'certain' | 'possible' | 'none'

/** DSH 0.2 locks each session that it has opened. In a container it knows the root by another path. */
function holdsSession({ locks }: Handles, root: string): boolean {
  const identityOf = (path: string): string => {
    const { dev, ino } = fs.statSync(path, { bigint: true })
    return `${dev}:${ino}`
  }
  return locks.some(({ path, link }) => {
    const here = inRoot(root, [SESSIONS, ...path.split('/').slice(-3)].join('/'))
    return attempt(() => identityOf(link) === identityOf(here))
  })
}

/** DSH watches its root for changes to its settings. An editor or a sync client watches the data beneath it too. */
function useByHandles({ form, handles }: Candidate, root: string): Use {
  if (!handles) return 'none'
  if (holdsSession(handles, root)) return 'certain'
  if (!watchesFolder(handles, root)) return 'none'
  if (form) return 'certain'
  const watchesData = [SESSIONS, STORAGES].some((folder) => watchesFolder(handles, inRoot(root, folder)))
  return watchesData ? 'none' : 'possible'
}

/** Undefined if the environment is hidden, or names a folder relative to one that we do not know. */
function homeByEnvironment({ env }: Candidate): string | undefined {
  if (!env) return undefined
  const named = env.DSH_HOME?.trim() ? expandHome(env.DSH_HOME, env.HOME) : undefined
  if (named !== undefined && !isAbsolute(named)) return undefined
  return resolveRoot(named, {}, env.HOME)
}

/** DSH watches its root from soon after its start. Until then, and on other systems, its environment has to tell. */
function useByName(dsh: Candidate, root: string): Use {
  const isRoot = (home: string): boolean => futureRealFolder(home) === futureRealFolder(root)
  const home = homeByEnvironment(dsh)
  if (home !== undefined && isRoot(home)) return 'certain'
  if (dsh.form === 'desktop' && dsh.env && knownHomes(dsh.env, dsh.env.HOME).some(isRoot)) return 'possible'
  const watchesElsewhere = dsh.handles !== undefined && dsh.handles.watches.length > 0
  if (home !== undefined || watchesElsewhere) return 'none'
  return mayEnter(dsh, root) ? 'possible' : 'none'
}

/** Another user's DSH cannot enter a private root. */
function mayEnter({ uid }: Candidate, root: string): boolean {
  if (uid === undefined || uid === 0) return true
  return uid === (statOf(root)?.uid ?? process.getuid?.())
}

export function useOfRoot(candidate: Candidate, root: string): Use {
  const use = useByHandles(candidate, root)
  return use === 'none' && candidate.form ? useByName(candidate, root) : use
}

function runningError({ pid, command, form }: Candidate, use: Use, root: string): PackError {
  const who = `process ${pid} (${command.slice(0, 200)})`
  const refusal = (message: string, hint: string): PackError => new PackError('dsh-running', message, hint)
  if (pid === process.pid && use === 'certain')
    return refusal(
      `DSH is running on ${root}, in this very process.`,
      'Quit DSH, and make this change from outside it.',
    )
  if (form === 'hidden')
    return refusal(
      `DSH may be running on ${root}: ${who} is a Node whose command line is hidden.`,
      'If it is DSH, quit it and run this again. If it is not, add --force.',
    )
  if (!form && use === 'possible')
    return refusal(
      `DSH may be running on ${root}: ${who} watches that folder, as DSH does.`,
      'Quit that program and run this again. If it is not DSH, you can add --force instead.',
    )
  return refusal(
    `DSH is running${use === 'certain' ? '' : ', perhaps'} on ${root}: ${who}.`,
    'Quit DSH, the desktop app in the tray included, and run this again. If it uses another root, add --force.',
  )
}

async function listCandidates(): Promise<Candidate[]> {
  try {
    return await candidateProcesses()
  } catch (error) {
    const message = `dsh-pack cannot tell whether DSH is running: ${messageOf(error)}`
    throw new PackError('dsh-running', message, 'Make sure that DSH is stopped, and add --force.')
  }
}

/** DSH rewrites its storages whole from memory, and appends to logs by offset, so it would undo or corrupt a change. */
export async function refuseRunningDsh(root: string): Promise<void> {
  const uses = (await listCandidates()).map((candidate) => ({ candidate, use: useOfRoot(candidate, root) }))
  const surest = uses.find(({ use }) => use === 'certain') ?? uses.find(({ use }) => use === 'possible')
  if (surest) throw runningError(surest.candidate, surest.use, root)
}
