// Finds what the user has tidied since the last sync, by holding the root against what was seen then.
import { readRemovals } from '../../changes/removals.js'
import { marksOf, type Registry, workspacesOf } from '../../dsh/storage/registry.js'
import { styleOf } from '../../system/paths.js'
import type { Target } from '../restore/target.js'
import { gitRemoteOf } from './git-remote.js'
import { changedTo, type Ledger } from './ledger.js'
import { readSeen, type Seen } from './seen.js'

export interface Observation {
  seen: Seen
  newlyVanished: string[]
}

export function observe({ state, registry, sessions, strays }: Target): Observation {
  const before = readSeen(state.path)
  const { ledger } = before
  const present = new Set([...sessions.keys(), ...strays.keys()])
  forgetLostLists(ledger, registry)
  observeLists(ledger, registry, present)
  observeRemovals(ledger, state.path, present)

  const isRemoved = (id: string): boolean => Boolean(ledger.removals.get(id)?.value.length)
  const vanished = new Set([...before.present, ...before.vanished].filter((id) => !present.has(id) && !isRemoved(id)))
  return { seen: { ledger, present, vanished }, newlyVanished: [...vanished].filter((id) => !before.vanished.has(id)) }
}

/**
 * DSH gives its workspaces new ids when it rebuilds a lost registry. The marks and names that went with it were not
 * cleared by the user, so the other machines' must win.
 */
function forgetLostLists({ marks, names }: Ledger, registry: Registry): void {
  const workspaces = workspacesOf(registry)
  if (names.size === 0 || [...names.keys()].some((id) => workspaces.has(id))) return
  marks.clear()
  names.clear()
}

/** DSH 0.1 knows no pins, and drops their list. That unpins nothing. */
export function keepsPins({ global }: Registry): boolean {
  return global.pinnedSessionIds !== undefined
}

export function observeLists({ marks, names, remotes }: Ledger, registry: Registry, present: Set<string>): void {
  const found = marksOf(registry)
  for (const id of present) {
    const mark = found.get(id) ?? null
    const known = marks.get(id)
    const isDroppedPin = mark === null && known?.value === 'pinned' && !keepsPins(registry)
    if (mark !== (known?.value ?? null) && !isDroppedPin) marks.set(id, changedTo(mark, known))
  }

  const workspaces = workspacesOf(registry)
  for (const id of names.keys()) if (!workspaces.has(id)) names.delete(id)
  remotes.clear()
  for (const [id, { path, title }] of workspaces) {
    const known = names.get(id) ?? { version: 0, value: styleOf(path).basename(path) }
    names.set(id, title === known.value ? known : changedTo(title, known))
    const remote = gitRemoteOf(path)
    if (remote !== undefined) remotes.set(path, remote)
  }
}

function observeRemovals({ removals }: Ledger, root: string, present: Set<string>): void {
  for (const [id, known] of removals)
    if (known.value.length > 0 && present.has(id)) removals.set(id, changedTo([], known))
  for (const [id, record] of readRemovals(root)) {
    const known = removals.get(id)
    const earlier = known?.value ?? []
    if (present.has(id) || earlier.some(({ removedAt }) => removedAt === record.removedAt)) continue
    removals.set(id, changedTo([...earlier, { ...record, keptIn: undefined }], known))
  }
}
