// Tells the user what has happened to the root since the last snapshot.
import { posix } from 'node:path'
import { readRemovals } from '../../changes/removals.js'
import { type SavedFile, savedFiles } from '../../changes/saved-files.js'
import { logFormatAt, REGISTRY } from '../../dsh/layout.js'
import { isTorn } from '../../dsh/log/facts.js'
import { parentOf } from '../../dsh/log/header.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { msg } from '../../messages/message.js'
import type { Packs } from '../../sources/repository/format/packs.js'
import type { Loss } from '../../sources/repository/format/records.js'
import type { Snapshot } from '../../sources/repository/format/snapshot.js'
import { isWhole, type StoredFile } from '../../sources/repository/format/stored-file.js'
import { Choices } from '../../sources/setup/choices.js'
import { checksumOf } from '../../system/checksum.js'
import type { Job } from '../../system/job.js'
import { readFile } from '../../system/read.js'
import { Holdings, lacksAnything } from './proof/holdings.js'

type Harm = 'damaged' | 'shortened' | 'gone'

export interface Night {
  packs: Packs
  previous: Snapshot
  current: Snapshot
}

/** Reports what `current` lacks of `previous`. Returns the hints to store, and whether it lacks anything at all. */
export async function reportLosses(night: Night, job: Job): Promise<{ losses: Loss[]; lacksAnything: boolean }> {
  const { packs, previous, current } = night
  const { root } = current.summary
  const { origin } = packs
  const restoreCommand = (...words: string[]): string => commandFor(root, 'restore', origin.store.location, ...words)
  const holdings = new Holdings(packs, job)
  holdings.add(current)
  const lack = await holdings.lackOf(previous)

  const present = new Set(origin.snapshots.map(({ id }) => id))
  const losses = previous.records.losses.filter(({ snapshot }) => present.has(snapshot))
  const setAside = Map.groupBy(lack.files.length > 0 ? savedFiles(root) : [], ({ session }) => session)
  const removed = removedAmong(lack.files, current)
  if (removed.size > 0) job.notes.push(msg('remove.since-backup', { count: removed.size, snapshot: previous.ref.id }))
  for (const file of lack.files) {
    const { session, log } = file
    if (removed.has(session)) continue
    const name = posix.basename(file.file)
    if (await wasSetAside(file, setAside.get(session) ?? [])) {
      job.notes.push(msg('backup.replaced', { session, name, id: previous.ref.id }))
      continue
    }
    losses.push({ session, parent: log && parentOf(log.header), snapshot: previous.ref.id })
    const harm = harmTo(file, holdings.holdersOf(file), current)
    // Given an id alone, restore looks for an earlier copy that is whole, unless the newest is.
    const needsWholeCopy = log !== undefined && !isWhole(file) && harm !== 'shortened'
    const command = needsWholeCopy ? restoreCommand(session) : restoreCommand(session, '--snapshot', previous.ref.id)
    const message = msg(`backup.source-${harm}`, { session, name, command })
    job.problems.push({ code: `source-${harm}`, session, path: file.file, message })
  }

  // The labels of a session that has gone went with it, and it has been reported.
  const hasLostLabels = lack.labels.some(
    ({ sessions }) => sessions.length === 0 || sessions.some((id) => current.records.sessions.has(id)),
  )
  if (hasLostLabels && previous.head.lineage !== current.head.lineage) {
    const message = msg('backup.labels-lost', {
      path: REGISTRY,
      id: previous.ref.id,
      command: restoreCommand('--snapshot', previous.ref.id),
    })
    job.problems.push({ code: 'source-gone', path: REGISTRY, message })
  }
  // One that is left out on purpose has been spoken of already.
  const excluded = new Choices((current.head.excluded ?? []).map((path) => [path, 'exclude']))
  const gone = lack.setup.filter((path) => !current.records.files.get(path)?.omitted && excluded.of(path) !== 'exclude')
  if (gone[0] !== undefined) {
    const command = restoreCommand('--setup', '--snapshot', previous.ref.id)
    job.notes.push(msg('setup.gone', { count: gone.length, path: gone[0], command }))
  }
  return { losses, lacksAnything: lacksAnything(lack) }
}

/** The sessions that are gone because the user removed them. */
function removedAmong(files: StoredFile[], { summary, records }: Snapshot): Set<string> {
  const gone = files.map(({ session }) => session).filter((session) => !records.sessions.has(session))
  const removals = gone.length > 0 ? readRemovals(summary.root) : undefined
  return new Set(gone.filter((session) => removals?.has(session)))
}

function harmTo(file: StoredFile, [successor]: StoredFile[], { records }: Snapshot): Harm {
  const isSpareCopy = !logFormatAt(file.file)
  if (isSpareCopy && !records.contents.has(file.file)) return 'gone'
  if (successor) return isWhole(file) && !isWhole(successor) ? 'damaged' : 'shortened'
  return records.strays.some(({ path }) => path === file.file) ? 'damaged' : 'gone'
}

/** DSH has written a torn tail anew since, so that is not compared. */
async function wasSetAside({ ranges, facts }: StoredFile, candidates: SavedFile[]): Promise<boolean> {
  const startsWithRanges = async (path: string): Promise<boolean> => {
    let start = 0
    for (const [, , length, checksum] of ranges) {
      if (facts && isTorn(facts) && start === facts.wholeBytes) break
      const found = await checksumOf(readFile(path, start, start + length)).catch(() => undefined)
      if (found !== checksum) return false
      start += length
    }
    return true
  }
  for (const { path } of candidates) if (await startsWithRanges(path)) return true
  return false
}
