// Notices what has happened to the source since the last snapshot.
import { posix } from 'node:path'
import { commandFor } from '../dsh/command-line.js'
import { compareLogs } from '../dsh/compare-logs.js'
import type { LogFacts } from '../dsh/facts.js'
import { parentOf } from '../dsh/header.js'
import { type Catalog, type LogEntry, logsOf } from '../source/catalog.js'
import { copyOfEntry } from '../source/stored-log.js'
import { keyBy, memoize } from '../system/collections.js'
import { hasCode } from '../system/errors.js'
import type { Job } from '../system/job.js'
import type { Origin } from './origin.js'
import { SnapshotSource } from './snapshot-source.js'
import { logKey, type Loss, type Snapshot } from './snapshot.js'

export interface Night {
  origin: Origin
  previous: { id: string; snapshot: Snapshot }
  current: SnapshotSource
  /** From `Capture`. */
  changed: Map<string, boolean>
}

const WHAT_HAPPENED: Record<Loss['kind'], string> = {
  damaged: 'has turned corrupt',
  shortened: 'has lost complete frames',
  gone: 'has vanished, or cannot be read,',
}

function logsByKey(catalog: Catalog): Map<string, LogEntry> {
  return keyBy(logsOf(catalog), ({ header }) => logKey(header.id, header.version))
}

/** Whether the current log has all the work of an earlier one. A restore may rightly have replaced its housekeeping. */
async function holds(current: SnapshotSource, log: LogEntry, earlier: SnapshotSource, old: LogEntry): Promise<boolean> {
  const [now, then] = [current.factsOf(log.file)!, earlier.factsOf(old.file)!]
  if (now.fault || now.lastSeq < then.lastSeq) return false
  try {
    return !(await compareLogs(copyOfEntry(earlier, old), copyOfEntry(current, log))).localWork
  } catch (error) {
    if (hasCode(error, 'bad-repository', 'ENOENT')) return false
    throw error
  }
}

/** The losses for the new snapshot: the earlier ones that still stand, and tonight's, which are also problems. `reported` holds the snapshots that those name. */
export async function findLosses(
  { origin, previous, current, changed }: Night,
  job: Job,
): Promise<{ losses: Loss[]; reported: Set<string> }> {
  const logs = logsByKey(current.catalog)
  const earlier = new SnapshotSource(origin, previous.id, previous.snapshot)
  const losses = await standingLosses({ origin, previous, current, changed }, logs)
  const strays = new Map(current.catalog.strays.map(({ path, size }) => [path, size]))
  const reported = new Set<string>()
  const report = ({ session, kind, snapshot }: Loss, path: string): void => {
    reported.add(snapshot)
    const command = commandFor(
      previous.snapshot.summary.root,
      'restore',
      origin.store.location,
      session,
      '--snapshot',
      snapshot,
    )
    const message = `Session ${session}: ${posix.basename(path)} ${WHAT_HAPPENED[kind]} since the last backup. To get it back: ${command}`
    job.problems.push({ code: `source-${kind}`, session, path, message })
  }

  for (const [key, old] of logsByKey(earlier.catalog)) {
    const log = logs.get(key)
    const then: LogFacts = earlier.factsOf(old.file)!
    let kind: Loss['kind'] | undefined
    if (!log) kind = strays.has(old.file) ? 'damaged' : 'gone'
    else if (then.fault)
      kind = current.factsOf(log.file)!.lastSeq < then.lastSeq && log.size < old.size ? 'shortened' : undefined
    else if (current.factsOf(log.file)!.fault) kind = 'damaged'
    else if (changed.get(key) && !(await holds(current, log, earlier, old))) kind = 'shortened'
    if (!kind) continue

    const { id: session, version } = old.header
    const whole = then.fault && losses.findLast((loss) => logKey(loss.session, loss.version) === key)
    const loss = { session, parent: parentOf(old.header), version, kind, snapshot: previous.id, lastSeq: then.lastSeq }
    if (!whole || whole.lastSeq < loss.lastSeq) losses.push(loss)
    report({ ...loss, snapshot: (whole || loss).snapshot }, old.file)
  }

  const sessions = new Set(current.catalog.sessions.map(({ id }) => id))
  for (const { path, session, size } of earlier.catalog.strays) {
    const now = strays.get(path)
    if (sessions.has(session) || (now ?? 0) >= size) continue
    losses.push({ session, kind: now === undefined ? 'gone' : 'shortened', snapshot: previous.id, lastSeq: -1 })
    report(losses.at(-1)!, path)
  }
  return { losses, reported }
}

async function standingLosses(
  { origin, previous, current, changed }: Night,
  logs: Map<string, LogEntry>,
): Promise<Loss[]> {
  const refs = new Map(origin.snapshots.map((ref) => [ref.id, ref]))
  const open = memoize(async (id: string) => {
    const { value } = await origin.readSnapshot(refs.get(id)!)
    return value && { source: new SnapshotSource(origin, id, value), logs: logsByKey(value.catalog) }
  })
  const standing: Loss[] = []
  for (const loss of previous.snapshot.losses.filter(({ snapshot }) => refs.has(snapshot))) {
    const key = logKey(loss.session, loss.version)
    const log = changed.has(key) ? logs.get(key) : undefined
    const holder = log && (await open(loss.snapshot))
    const old = holder?.logs.get(key)
    if (!log || !holder || !old || !(await holds(current, log, holder.source, old))) standing.push(loss)
  }
  return standing
}
