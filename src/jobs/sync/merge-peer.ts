// Takes what is new on one other machine into a draft, by restore's merge.
import { msg } from '../../messages/message.js'
import { compareSessions } from '../../session/compare-sessions.js'
import { withSubagents } from '../../session/group.js'
import type { Session } from '../../session/session.js'
import { findBlank } from '../../sources/blank.js'
import { learnFacts } from '../../sources/describe.js'
import { narrow, type Source } from '../../sources/source.js'
import { flatten } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { fingerprintOf } from '../../system/read.js'
import { Destinations } from '../restore/destinations.js'
import type { Draft } from '../restore/draft.js'
import { inEncodingOf, type Merged, mergeSource, withoutPlace } from '../restore/plan-restore.js'
import type { MergeRules } from '../restore/plan-sessions.js'
import { reportPlaces } from '../restore/report-places.js'
import { withSpareTurns } from '../restore/spare-turns.js'
import { fetchKins } from './fetch.js'
import { sameProjects } from './git-remote.js'
import { byKin, type Kin } from './kin.js'
import type { Removals } from './merge-removals.js'
import type { Peer } from './peer.js'
import type { Places } from './places.js'
import type { Seen } from './seen.js'

export interface PeerTask {
  draft: Draft
  seen: Seen
  removals: Removals
  places: Places
  /** Whether an earlier sync merged these very copies. */
  isSettled: (peer: Peer, kin: Kin) => boolean
  /** The kins that a running DSH has open. */
  heldBack: Set<string>
}

export interface MergedPeer extends Merged {
  destinations: Destinations
  /** The kins, as the peer has them, of which nothing is left to take. */
  settled: Kin[]
  /** The kins whose files have not all arrived. */
  late: Kin[]
  /** Sessions whose project has no place here. */
  unplaced: Session[]
  /** Sessions that may have changed there, and are open here. */
  waiting: Session[]
}

function membersOf(kins: Kin[]): Session[] {
  return flatten(kins, ({ members }) => members)
}

function without(kins: Kin[], isLeftOut: (session: Session) => boolean): Kin[] {
  return kins.map(({ key, members }) => ({ key, members: members.filter((session) => !isLeftOut(session)) }))
}

/** True only in this root's own snapshots. */
function isThisVeryCopy({ id }: Session, peer: Peer, { target }: Draft): boolean {
  const local = (target.sessions.get(id) ?? []).map(({ stats }) => fingerprintOf(stats))
  return (
    peer.snapshot.records.sessions.get(id)?.logs.every(({ fingerprint = '' }) => local.includes(fingerprint)) ?? false
  )
}

export async function mergePeer(peer: Peer, task: PeerTask, job: Job): Promise<MergedPeer> {
  const { draft, seen, removals, places, isSettled, heldBack } = task
  const all = [...byKin(peer.source.sessions)].map(([key, members]) => ({ key, members }))
  const isNews = (kin: Kin): boolean =>
    !isSettled(peer, kin) && !kin.members.every((session) => isThisVeryCopy(session, peer, draft))
  const news = all.filter(isNews)
  const wanted = without(news, ({ id }) => seen.vanished.has(id))
  const kept = await withoutBlankOrRemoved(peer, wanted, task, job)

  const destinations = new Destinations(peer.source, draft.target, places.options)
  const homeless = await withoutPlace(draft, membersOf(kept))
  await destinations.place(homeless, [...places.hints, ...sameProjects(peer.ledger.remotes, seen.ledger.remotes)])
  const lackFolder = homeless.filter(({ header: { cwd } }) => cwd !== undefined && !destinations.folderFor(cwd))
  const unplaced = new Set(withSubagents(lackFolder, homeless))

  const placed = without(kept, (session) => unplaced.has(session))
  const arrived = await fetchKins(peer, placed, draft.target, job)
  const isWaiting = ({ key }: Kin): boolean => heldBack.has(key)
  const { state } = draft.target
  const sound = await soundSource(peer, membersOf(arrived.filter((kin) => !isWaiting(kin))), draft, job)
  const source = await inEncodingOf(state, await withSpareTurns(sound, job), {}, job)
  await learnFacts(source, job)
  const rules: MergeRules = {
    onConflict: 'both',
    latestTitleWins: true,
    isUnwanted: async (fork) => seen.vanished.has(fork.id) || (await removals.covering([fork])).size > 0,
  }
  const merged = await mergeSource(draft, source, destinations, rules, job)
  reportPlaces({ source, state, destinations, options: { keepPaths: true }, outcomes: merged.sessions }, job)

  const failed = merged.sessions.filter(({ action }) => action === 'conflict' || action === 'skip')
  const open = new Set([...failed, ...unplaced].map(({ id }) => id))
  const fetched = new Set(arrived.map(({ key }) => key))
  const done = new Set(arrived.filter((kin) => !isWaiting(kin)).map(({ key }) => key))
  const unsettled = new Set(news.filter(({ key, members }) => !done.has(key) || members.some(({ id }) => open.has(id))))
  return {
    ...merged,
    destinations,
    settled: all.filter((kin) => !unsettled.has(kin)),
    late: news.filter(({ key }) => !fetched.has(key)),
    unplaced: [...unplaced],
    waiting: await withNewWork(membersOf(arrived.filter(isWaiting)), draft),
  }
}

/** It comes before the search for folders, so that nobody is asked about a project that has nothing to give. */
async function withoutBlankOrRemoved(peer: Peer, kins: Kin[], { draft, removals }: PeerTask, job: Job): Promise<Kin[]> {
  const mayStayAway = ({ id, turns }: Session): boolean => removals.has(id) || !turns
  const doubtful = new Set(kins.filter(({ members }) => members.some(mayStayAway)))
  const arrived = await fetchKins(peer, [...doubtful], draft.target, job)
  const covered = await removals.covering(membersOf(arrived))
  const blank = await findBlank(fetchedSource(peer, membersOf(arrived), draft), job)
  // A branch with no turn still goes along with its kin.
  const blankKins = arrived.filter(({ members }) => members.every(({ id }) => blank.has(id)))
  const staysAway = new Set([...covered.keys(), ...membersOf(blankKins).map(({ id }) => id)])
  const keys = new Set(arrived.map(({ key }) => key))
  return without(
    kins.filter((kin) => !doubtful.has(kin) || keys.has(kin.key)),
    ({ id }) => staysAway.has(id),
  )
}

/** The files beside logs are fetched only for sessions that are new here. */
function fetchedSource({ source }: Peer, sessions: Session[], { target }: Draft): Source {
  const files = source.files.filter(({ session }) => session !== undefined && !target.sessions.has(session))
  return narrow({ ...source, files }, sessions, [])
}

/** A damaged log stays on its machine, where a whole copy from here will heal it. */
async function soundSource(peer: Peer, sessions: Session[], draft: Draft, job: Job): Promise<Source> {
  const source = fetchedSource(peer, sessions, draft)
  await learnFacts(source, job)
  const damaged = sessions.filter(({ logs }) => logs.some(({ knownFacts }) => knownFacts?.fault))
  for (const { id } of damaged) job.notes.push(msg('sync.damaged-there', { id, machine: peer.origin.name }))
  const leftOut = new Set(withSubagents(damaged, sessions))
  return narrow(
    source,
    sessions.filter((session) => !leftOut.has(session)),
  )
}

/** Those that a merge would add or change. */
async function withNewWork(sessions: Session[], draft: Draft): Promise<Session[]> {
  const changing: Session[] = []
  for (const session of sessions) {
    const local = await draft.copyOf(session.id)
    const verdict = local && (await compareSessions(local.logs, session.logs))
    if (!verdict || verdict.incomingWork || verdict.outcome === 'incoming-ahead') changing.push(session)
  }
  return changing
}
