// All that the other machines bring to a root, as data. Nothing here writes.
import type { Group } from '../../changes/plan.js'
import type { Removal } from '../../changes/removals.js'
import type { Header } from '../../dsh/log/header.js'
import { delist } from '../../dsh/storage/registry-edit.js'
import type { Registry } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import { sourceOfRoot } from '../../sources/root/root-source.js'
import { flatten, keyBy, unique } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { adoptSubagents } from '../restore/adopt-subagents.js'
import { Draft, type SessionOutcome } from '../restore/draft.js'
import type { Target } from '../restore/target.js'
import { digester, idsByKin } from './kin.js'
import { readSettled } from './memory.js'
import { mergeMarks, mergeNames } from './merge-lists.js'
import { type MergedPeer, mergePeer, type PeerTask } from './merge-peer.js'
import { Removals } from './merge-removals.js'
import { observeLists } from './observe.js'
import type { Peer } from './peer.js'
import type { Places } from './places.js'
import { printRoot, type RootPrint } from './root-print.js'
import type { Seen } from './seen.js'

export interface Incoming {
  /** New and changed logs (`staged`), the workspaces that list them (`arrivals`), `marks` and workspace `titles`. */
  draft: Draft
  /** Attachments, which must be there before the logs. */
  files: Group[]
  /** Files beside the logs of new sessions. */
  sideFiles: Group[]
  /** Project folders to make. */
  folders: string[]
  /** The sessions of the root that go, subagents included, and the record that each leaves. */
  removed: Session[]
  records: Map<string, Removal>
  /** The registry after all that. */
  registry: Registry
  /** To be saved once all of it has been applied. */
  seen: Seen
  /** Without the sessions that stay as they are. */
  sessions: SessionOutcome[]
  /** Sessions whose project has no place here. */
  unplaced: Session[]
  /** Sessions whose change or removal was held back. */
  heldBack: string[]
  /** Whether any machine has something that a later sync must look at again. */
  isPartial: boolean
  /** The ids of the snapshots that had no session to give, now or later. */
  exhausted: string[]
  /** For `saveSettled`, given the root as it is afterwards. */
  settled(print: RootPrint): string[]
}

export interface IncomingTask {
  peers: Peer[]
  places: Places
  /** Whether a session's files must not be touched now. Its branches and subagents wait with it. */
  isOpen?: (id: string) => boolean
}

/** `seen` is as observed in the root, and becomes what is true after the change. */
export async function planIncoming(target: Target, seen: Seen, task: IncomingTask, job: Job): Promise<Incoming> {
  const { state } = target
  const { peers, places, isOpen = () => false } = task
  const draft = new Draft(target, job)
  const removals = new Removals(
    draft,
    seen.ledger,
    peers.map(({ ledger }) => ledger),
  )
  const openKins = [...idsByKin(draft.headers())].filter(([, ids]) => ids.some(isOpen))
  const openIds = new Set(flatten(openKins, ([, ids]) => ids))

  const known = readSettled(state.path)
  const digestOf = digester(draft.headers(), await printRoot(state.path, job), {
    ...seen.ledger,
    removals: removals.entries,
  })
  const peerTask: PeerTask = {
    draft,
    seen,
    removals,
    places,
    isSettled: (peer, kin) => known.has(digestOf(peer, kin)),
    heldBack: new Set(openKins.map(([key]) => key)),
  }
  const byPeer = new Map<Peer, MergedPeer>()
  for (const peer of peers) byPeer.set(peer, await mergePeer(peer, peerTask, job))
  const merged = [...byPeer.values()]
  noteUnusedMappings(places, merged, job)
  await adoptSubagents(draft)

  // What is late may be the fork that holds a copy's work, or new work that the removal loses to.
  const kins = idsByKin(draft.headers())
  const lateIds = new Set(flatten(merged, ({ late }) => flatten(late, ({ key }) => kins.get(key) ?? [])))
  const { records, isPostponed } = await removals.settle((id) => openIds.has(id) || lateIds.has(id), job)
  const headers = draft.headers().filter(({ id }) => !records.has(id))
  const registry = mergeLists(draft, seen, byPeer, headers, new Set(records.keys()))
  await draft.addFigures(job)

  const heldBack = [
    ...flatten(merged, ({ waiting }) => waiting.map(({ id }) => id)),
    ...[...openIds].filter((id) => removals.has(id)),
  ]
  const isComplete = ([peer, { settled }]: [Peer, MergedPeer]): boolean =>
    flatten(settled, ({ members }) => members).length === peer.source.sessions.length
  return {
    draft,
    files: onePerPath(flatten(merged, ({ files }) => files)),
    sideFiles: onePerPath(flatten(merged, ({ sideFiles }) => sideFiles)).filter(({ session = '' }) =>
      draft.staged.has(session),
    ),
    folders: unique(flatten(merged, ({ destinations }) => destinations.toMake)),
    removed: records.size > 0 ? sourceOfRoot(state).sessions.filter(({ id }) => records.has(id)) : [],
    records,
    registry,
    seen,
    sessions: outcomesOf(merged).filter(({ id }) => !records.has(id)),
    unplaced: [
      ...keyBy(
        flatten(merged, ({ unplaced }) => unplaced),
        ({ id }) => id,
      ).values(),
    ].filter(({ id }) => !seen.present.has(id)),
    heldBack: unique(heldBack),
    isPartial: isPostponed || heldBack.length > 0 || ![...byPeer].every(isComplete),
    exhausted: [...byPeer]
      .filter(isComplete)
      .filter(([, { sessions }]) => sessions.every(({ action }) => action === 'keep'))
      .map(([{ snapshot }]) => snapshot.ref.id),
    settled: (print) => {
      const digestAfter = digester(headers, print, seen.ledger)
      return unique(flatten(byPeer, ([peer, { settled }]) => settled.map((kin) => digestAfter(peer, kin))))
    },
  }
}

function noteUnusedMappings({ typed }: Places, merged: MergedPeer[], job: Job): void {
  for (const { from, to } of typed) {
    const isUnused = merged.every(({ destinations }) => destinations.unused.some((unused) => unused.to === to))
    if (isUnused) job.notes.push(msg('sync.unused-map', { from }))
  }
}

function mergeLists(
  draft: Draft,
  seen: Seen,
  byPeer: Map<Peer, MergedPeer>,
  headers: Header[],
  removed: Set<string>,
): Registry {
  const { ledger, present, vanished } = seen
  for (const { id } of headers) present.add(id)
  for (const id of removed) present.delete(id)
  for (const id of vanished) if (present.has(id) || ledger.removals.get(id)?.value.length) vanished.delete(id)

  mergeMarks(draft, ledger, new Map([...byPeer].map(([peer, { aheadHere }]) => [peer, aheadHere])), present)
  // A new workspace may get a random id, so the sessions are admitted once, and all else builds on that.
  const admitted = draft.registry()
  mergeNames(draft, admitted, ledger, [...byPeer.keys()])
  const named = draft.registry(admitted)
  const registry = removed.size > 0 ? delist(named, removed) : named
  observeLists(ledger, registry, present)
  return registry
}

function onePerPath(groups: Group[]): Group[] {
  return [...keyBy(groups, ({ steps }) => steps[0]?.path).values()]
}

/** A session that several machines changed is told by the first. */
function outcomesOf(merged: MergedPeer[]): SessionOutcome[] {
  const outcomes = flatten(merged, ({ sessions }) => sessions).filter(({ action }) => action !== 'keep')
  const first = keyBy(outcomes.toReversed(), ({ id, fork }) => `${id} ${fork}`)
  return [...first.values()].reverse()
}
