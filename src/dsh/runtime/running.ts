// Whether DSH is running on a root: by what a process does with the root and, failing that, by its name.
import fs from 'node:fs'
import { isAbsolute } from 'node:path'
import { msg, type Text } from '../../messages/message.js'
import { attempt, messageOf, PackError } from '../../system/errors.js'
import { expandHome, futureRealFolder } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { inRoot, resolveRoot, SESSIONS, STORAGES } from '../layout.js'
import type { Candidate, Handles } from './candidate.js'
import { knownHomes } from './known-homes.js'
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
  const who = { root, pid, command: command.slice(0, 200) }
  const refusal = (text: Text): PackError => new PackError('dsh-running', text)
  if (pid === process.pid && use === 'certain') return refusal(msg('dsh.running-here', { root }))
  if (form === 'hidden') return refusal(msg('dsh.running-hidden', who))
  if (!form && use === 'possible') return refusal(msg('dsh.running-watcher', who))
  return refusal(msg(use === 'certain' ? 'dsh.running' : 'dsh.running-perhaps', who))
}

async function listCandidates(): Promise<Candidate[]> {
  try {
    return await candidateProcesses()
  } catch (error) {
    throw new PackError('dsh-running', msg('dsh.running-unknown', { reason: messageOf(error) }))
  }
}

/** DSH rewrites its storages whole from memory, and appends to logs by offset, so it would undo or corrupt a change. */
export async function refuseRunningDsh(root: string): Promise<void> {
  const uses = (await listCandidates()).map((candidate) => ({ candidate, use: useOfRoot(candidate, root) }))
  const possible = uses.filter(({ use }) => use === 'possible')
  // To name another program while DSH is in sight would lead the user to --force.
  const named = possible.find(({ candidate }) => candidate.form === 'command' || candidate.form === 'desktop')
  const surest = uses.find(({ use }) => use === 'certain') ?? named ?? possible[0]
  if (surest) throw runningError(surest.candidate, surest.use, root)
}
