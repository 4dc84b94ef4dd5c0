// Merges archived and pinned marks, and the names of workspaces.
import { listingsOf, type Mark, marksOf, type Registry, workspacesOf } from '../../dsh/storage/registry.js'
import type { Draft } from '../restore/draft.js'
import { changedTo, type Ledger, type Versioned } from './ledger.js'
import { keepsPins } from './observe.js'
import type { Peer } from './peer.js'

type MarkEntry = Versioned<Mark | null>

/** Of two changes that did not know of each other, the later in this list wins: it hides less. */
const MARKS: (Mark | null)[] = ['archived', null, 'pinned']

function compareMarks(left: MarkEntry, right: MarkEntry): number {
  return left.version - right.version || MARKS.indexOf(left.value) - MARKS.indexOf(right.value)
}

/** `aheadOf` has, for each peer, the sessions with work here that it lacks. `present` are those after the merge. */
export function mergeMarks(
  draft: Draft,
  { marks }: Ledger,
  aheadOf: Map<Peer, Set<string>>,
  present: Set<string>,
): void {
  const peers = [...aheadOf.keys()]
  const before = new Map(marks)
  for (const { ledger } of peers)
    for (const [id, entry] of ledger.marks)
      if (compareMarks(entry, marks.get(id) ?? { version: 0, value: null }) > 0) marks.set(id, entry)

  // Archiving loses to work that the machine which did it had not seen.
  for (const [id, entry] of marks) {
    if (entry.value !== 'archived') continue
    const own = before.get(id)?.value ?? null
    const holders = peers.filter(({ ledger }) => ledger.marks.get(id)?.version === entry.version)
    const missesWorkHere = own !== 'archived' && holders.every((peer) => aheadOf.get(peer)?.has(id))
    if (draft.marks.has(id)) marks.set(id, changedTo(draft.marks.get(id) ?? null, entry))
    else if (missesWorkHere) marks.set(id, changedTo(own, entry))
  }

  const registry = draft.registry()
  const planned = marksOf(registry)
  const wanted = [...marks].filter(([id, { value }]) => present.has(id) && value !== (planned.get(id) ?? null))
  const isNewPin = ([id, entry]: [string, MarkEntry]): boolean =>
    entry.value === 'pinned' && (entry !== before.get(id) || !draft.target.sessions.has(id))
  const setsPins = keepsPins(registry) || wanted.some(isNewPin)
  for (const [id, { value }] of wanted)
    if (value !== 'pinned' || setsPins || planned.has(id)) draft.marks.set(id, value ?? undefined)
}

/** The other's id for each workspace here, where each of the two has more sessions in common with it than with any other. */
function twinsOf({ source }: Peer, listings: Map<string, string>): Map<string, string> {
  const pairs = source.workspaces.flatMap(({ id: there, sessionIds }) => {
    const byWorkspace = Map.groupBy(sessionIds, (session) => listings.get(session))
    return [...byWorkspace].flatMap(([here, { length }]) => (here === undefined ? [] : [{ here, there, length }]))
  })
  const twins = new Map<string, string>()
  const taken = new Set<string>()
  const met = new Set<string>()
  for (const { here, there } of pairs.sort((a, b) => b.length - a.length)) {
    if (!met.has(here) && !taken.has(there)) twins.set(here, there)
    met.add(here)
    taken.add(there)
  }
  return twins
}

function isNewerName(name: Versioned<string>, other: Versioned<string>): boolean {
  return name.version === other.version ? name.version > 0 && name.value > other.value : name.version > other.version
}

/** Two machines know one workspace by two ids and two paths, so it is its sessions that tell. */
export function mergeNames(draft: Draft, registry: Registry, { names }: Ledger, peers: Peer[]): void {
  const listings = listingsOf(registry)
  const twins = peers.map((peer) => ({ theirNames: peer.ledger.names, theirIds: twinsOf(peer, listings) }))
  for (const [id, { path, title }] of workspacesOf(registry)) {
    let name = names.get(id) ?? { version: 0, value: title }
    for (const { theirNames, theirIds } of twins) {
      const theirs = theirNames.get(theirIds.get(id) ?? '')
      if (theirs && isNewerName(theirs, name)) name = theirs
    }
    names.set(id, name)
    if (name.value !== title) draft.titles.set(path, name.value)
  }
}
