// What the user must know of where a restore leaves each session: some will not run there, and some flags had no effect.
import { linkAbove } from '../../dsh/inventory.js'
import { sessionFolder } from '../../dsh/layout.js'
import { isSubagent } from '../../dsh/log/header.js'
import { type ArrivingSetup, presetOf, Presets } from '../../dsh/presets.js'
import type { Root } from '../../dsh/root.js'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { msg, sentences, type Text } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import type { Source } from '../../sources/source.js'
import { keyBy, memoize } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { futureRealFolder, realFolder } from '../../system/paths.js'
import { type DestinationOptions, type Destinations, isInUse } from './destinations.js'
import type { SessionOutcome } from './draft.js'

const MAX_NAMED = 10

interface Placed {
  session: Session
  /** Its folder here. */
  cwd: string | undefined
  isNew: boolean
}

export interface Placement {
  source: Source
  state: Root
  destinations: Destinations
  options: DestinationOptions
  outcomes: SessionOutcome[]
  arriving?: ArrivingSetup
}

export function reportPlaces(placement: Placement, job: Job): void {
  const { source, state, outcomes } = placement
  const sessions = keyBy(source.sessions, ({ id }) => id)
  const placed = outcomes.flatMap(({ id, action, to }): Placed[] => {
    const session = sessions.get(id)
    return session && action !== 'skip' ? [{ session, cwd: to ?? undefined, isNew: action === 'add' }] : []
  })
  const added = placed.filter(({ session, isNew }) => isNew && isInUse(session))
  reportFolders(placement, added, job)
  reportLinks(state, added, job)
  notePresets(placement, added, job)
  noteIdleFlags(
    placement,
    placed.filter(({ session, isNew }) => !isNew && !isSubagent(session.header)),
    job,
  )
}

function namesOf(placed: Placed[]): Text[] {
  const names = placed
    .slice(0, MAX_NAMED)
    .map(({ session: { id, title } }) => (title ? msg('restore.titled', { id, title }) : id))
  return placed.length > MAX_NAMED ? [...names, '…'] : names
}

function idsOf(placed: Placed[]): string[] {
  return placed.map(({ session }) => session.id)
}

function reportFolders({ state, destinations, options }: Placement, added: Placed[], job: Job): void {
  const made = new Set(destinations.toMake)
  for (const [path, members] of Map.groupBy(added, ({ cwd }) => cwd)) {
    const sessions = { count: members.length, names: namesOf(members) }
    if (path === undefined) {
      const command = commandFor(state.path, 'move', ...idsOf(members.slice(0, MAX_NAMED)), '--to', 'DIR')
      job.notes.push(msg('restore.folderless', { ...sessions, command }))
    } else if (!made.has(path) && !realFolder(path)) {
      const message = msg('restore.cannot-run', {
        ...sessions,
        path,
        command: commandFor(state.path, 'move', path, 'NEW'),
      })
      if (options.keepPaths) job.notes.push(message)
      else job.problems.push({ code: 'missing-folder', path, message })
    }
  }
}

function reportLinks(state: Root, added: Placed[], job: Job): void {
  const byLink = Map.groupBy(added, ({ session: { id }, cwd }) => linkAbove(state.links, sessionFolder({ id, cwd })))
  for (const [path, members] of byLink) {
    if (path === undefined) continue
    const message = sentences(
      msg('doctor.linked-folder', { path, count: members.length }),
      msg('doctor.fix-linked-folder'),
    )
    job.problems.push({ code: 'linked-folder', path, message })
  }
}

function notePresets({ state, arriving }: Placement, added: Placed[], job: Job): void {
  const presets = new Presets(state, arriving)
  for (const [preset, members] of Map.groupBy(added, ({ session }) => presetOf(session.top))) {
    if (preset === undefined || presets.has(preset)) continue
    job.notes.push(sentences(presets.lackOf(preset, namesOf(members)), presets.wayOut(preset)))
  }
}

function noteIdleFlags({ state, destinations, options }: Placement, known: Placed[], job: Job): void {
  const { map = [], to, mkdir } = options
  if (mkdir && to === undefined && map.length === 0) job.notes.push(msg('restore.idle-mkdir'))
  const real = memoize(futureRealFolder)
  for (const [from, members] of Map.groupBy(known, ({ session }) => session.header.cwd)) {
    const given = destinations.givenFor(from)
    if (given === undefined) continue
    const elsewhere = members.filter(({ cwd }) => cwd === undefined || real(cwd) !== real(given))
    for (const [cwd, unmoved] of Map.groupBy(elsewhere, (each) => each.cwd)) {
      const selection = cwd !== undefined && unmoved.length > MAX_NAMED ? ['--workspace', cwd] : idsOf(unmoved)
      const command = commandFor(state.path, 'move', ...selection, '--to', given)
      job.notes.push(
        msg('restore.idle-mapping', { flag: to === undefined ? '--map' : '--to', count: unmoved.length, command }),
      )
    }
  }
}
