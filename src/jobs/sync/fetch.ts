// Gets hold of a peer's sessions, reading from the repository only the bytes that are not here already.
import { attachmentPaths, type AttachmentRef, attachmentState } from '../../dsh/attachments.js'
import { shiftedFacts } from '../../dsh/log/facts.js'
import { encodeHeader } from '../../dsh/log/header.js'
import type { Log } from '../../dsh/log/log.js'
import type { Session } from '../../session/session.js'
import { attachmentFile } from '../../sources/catalog/catalog.js'
import { distinctFaults } from '../../sources/repository/format/packs.js'
import { keyOf, lengthOf, type Range } from '../../sources/repository/format/range.js'
import { checksumOf } from '../../system/checksum.js'
import { ChunkReader, concat, slice } from '../../system/chunks.js'
import { flatten } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { isSystemError } from '../../system/system-errors.js'
import type { Target } from '../restore/target.js'
import type { Kin } from './kin.js'
import { notArrived, type Peer } from './peer.js'

/** Something that can be read once these ranges have been checked. */
interface Wanted<Value> {
  value: Value
  ranges: Range[]
}

/** The kins whose every byte is there and sound. The others are left for a later sync, and are a problem. */
export async function fetchKins(peer: Peer, kins: Kin[], target: Target, job: Job): Promise<Kin[]> {
  const besideLogs = Map.groupBy(peer.source.files, ({ session }) => session)
  const wanted: Wanted<Kin>[] = []
  for (const { key, members } of kins) {
    const sessions: Wanted<Session>[] = []
    for (const session of members) sessions.push(await wantSession(peer, session, target, job))
    const newFiles = flatten(members, ({ id }) => (target.sessions.has(id) ? [] : (besideLogs.get(id) ?? [])))
    const ranges = [
      ...flatten(sessions, (each) => each.ranges),
      ...flatten(newFiles, ({ file }) => peer.rangesOf(file.path)),
    ]
    wanted.push({ value: { key, members: sessions.map(({ value }) => value) }, ranges })
  }
  if (wanted.length === 0) return []

  const faults = await peer.files.check(
    flatten(wanted, ({ ranges }) => ranges),
    job,
  )
  const [fault] = distinctFaults(faults.values())
  if (fault) job.problems.push(notArrived(peer.origin, fault))
  return wanted.filter(({ ranges }) => !ranges.some((range) => faults.has(keyOf(range)))).map(({ value }) => value)
}

async function wantSession(peer: Peer, session: Session, target: Target, job: Job): Promise<Wanted<Session>> {
  const logs: Log[] = []
  const ranges: Range[][] = []
  for (const stored of session.logs) {
    const local = target.sessions.get(session.id)?.find(({ version }) => version === stored.version)
    const log = local ? await onTopOf(local, stored, peer, job) : { value: stored, ranges: peer.rangesOf(stored.path) }
    logs.push(log.value)
    ranges.push(log.ranges)
    for (const ref of stored.knownFacts?.attachments ?? [])
      if (!(await isHere(ref, target))) ranges.push(peer.rangesOf(attachmentFile(ref.sha256)))
  }
  return { value: session.with({ logs }), ranges: ranges.flat() }
}

async function isHere(ref: AttachmentRef, { state }: Target): Promise<boolean> {
  for (const path of attachmentPaths(ref))
    if ((await attachmentState(state.path, path, ref.sha256)) !== 'whole') return false
  return true
}

/** The stored log, read from the local one as far as the two have the same body. Its header is in the snapshot. */
async function onTopOf(local: Log, stored: Log, peer: Peer, job: Job): Promise<Wanted<Log>> {
  const all = peer.rangesOf(stored.path)
  const [header, ...body] = all
  if (header?.[2] !== stored.headerBytes) return { value: stored, ranges: all }
  const shared = await leadingRangesOf(local, body, job)
  const ranges = body.slice(shared.length)
  const start = await encodeHeader(stored.header, stored.compressed)
  const growth = start.length - stored.headerBytes
  const value = stored.with({
    headerBytes: start.length,
    size: stored.size + growth,
    facts: stored.knownFacts && shiftedFacts(stored.knownFacts, growth),
    read: (reading) =>
      concat([start], slice(local.body(reading), 0, lengthOf(shared)), peer.files.read(ranges, reading)),
  })
  return { value, ranges }
}

async function leadingRangesOf(log: Log, ranges: Range[], job: Job): Promise<Range[]> {
  const body = new ChunkReader(log.body())
  const shared: Range[] = []
  try {
    for (const range of ranges) {
      const [, , length, checksum] = range
      if ((await checksumOf(job.track(body.take(length)))) !== checksum) break
      shared.push(range)
    }
  } catch (error) {
    if (!isSystemError(error)) throw error
  } finally {
    await body.close()
  }
  return shared
}
