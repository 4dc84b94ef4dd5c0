// Which sessions a move takes, and where to.
import nodePath from 'node:path'
import type { LogFile } from '../../dsh/log-file.js'
import { parentOf } from '../../dsh/log/header.js'
import type { Log } from '../../dsh/log/log.js'
import { repath } from '../../dsh/storage/registry-edit.js'
import type { Registry } from '../../dsh/storage/registry.js'
import { msg, type Text } from '../../messages/message.js'
import type { MapDirectory } from '../../session/directory-patches.js'
import type { Session } from '../../session/session.js'
import { chooseToChange } from '../../sources/root/open-root.js'
import type { Selection } from '../../sources/select.js'
import { flatten, memoize } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { Spellings } from '../../system/letter-case.js'
import { futureRealFolder, isAbsoluteOn, realFolder, segmentsBeneath } from '../../system/paths.js'
import { mapPath } from './path-map.js'
import type { Target } from './target.js'

export interface Move {
  /** Lowest generation first. */
  logs: (Log & LogFile)[]
  top: Log
  cwd: string
  /** Where each folder that the session changed into is now. */
  mapInner: MapDirectory
}

export interface Route {
  moves: Move[]
  /** With the workspaces that move as a whole at their new paths. */
  registry: Registry
  reason: Text
}

/** Everything at or beneath a folder keeps its place within it. */
export function routeOfFolder({ sessions, registry }: Target, from: string, to: string): Route {
  const newPath = newPaths(from, to)
  const mapInner: MapDirectory = (folder) => newPath(folder) ?? folder
  const moves = flatten(sessions.values(), (logs) => {
    const top = logs.at(-1)
    const cwd = top?.header.cwd && newPath(top.header.cwd)
    return top && cwd ? [{ logs, top, cwd, mapInner }] : []
  })
  return { moves, registry: repath(registry, newPath), reason: msg('restore.folder-moved') }
}

/** Undefined for a path that stays. DSH records real paths, so OLD is also tried with its links resolved. */
function newPaths(from: string, to: string): (path: string) => string | undefined {
  const spellings = isAbsoluteOn(nodePath, from) ? [from, futureRealFolder(from)] : [from]
  const mappings = spellings.map((spelling) => ({ from: spelling, to }))
  const isInward = !!segmentsBeneath(from, to)?.length
  const toMake = new Spellings()
  return memoize((path) => {
    const mapped = isInward && segmentsBeneath(to, path) ? undefined : mapPath(mappings, path)
    const real = mapped && toMake.futureFolder(mapped)
    return real === path ? undefined : real
  })
}

/** The chosen sessions go to `to`, and their subagents follow. The workspaces that they leave stay. */
export async function routeOfChosen(target: Target, selection: Selection, to: string, job: Job): Promise<Route> {
  const chosen = await chooseToChange(target.state, selection, job)
  const ids = new Set(chosen.sessions.map(({ id }) => id))
  const children = Map.groupBy(chosen.sessions, ({ header }) => parentOf(header))
  const moves: Move[] = []
  const add = ({ id, top }: Session, cwd: string, mapInner: MapDirectory): void => {
    moves.push({ logs: target.sessions.get(id) ?? [], top, cwd, mapInner })
    for (const child of children.get(id) ?? [])
      add(child, child.header.cwd === undefined ? to : mapInner(child.header.cwd), mapInner)
  }
  for (const session of chosen.sessions)
    if (!ids.has(parentOf(session.header) ?? ''))
      add(session, to, (folder) => counterpartOf(folder, session.header.cwd, to))
  for (const { session, path, cause } of chosen.strays.filter((stray) => !ids.has(stray.session))) {
    const reason = msg('restore.fix-first', { obstacle: msg('common.at', { path, reason: cause }) })
    job.problems.push({ code: 'skipped', session, message: msg('restore.not-moved', { id: session, reason }) })
  }
  return { moves, registry: target.registry, reason: msg('restore.folder-given') }
}

/** The same place in the new project, or the same folder if it is outside the old one. Where there is none, the new project. */
function counterpartOf(folder: string, from: string | undefined, to: string): string {
  const mapped = from === undefined ? undefined : mapPath([{ from, to }], folder)
  return realFolder(mapped ?? folder) ?? to
}
