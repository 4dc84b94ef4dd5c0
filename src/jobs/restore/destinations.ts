// Decides which folder of this machine each session belongs in.
import { homedir } from 'node:os'
import path from 'node:path'
import { isSubagent } from '../../dsh/log/header.js'
import { workspacesOf } from '../../dsh/storage/registry.js'
import { msg } from '../../messages/message.js'
import type { Session } from '../../session/session.js'
import { type Source, workspacesBySession } from '../../sources/source.js'
import { unique } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import { Spellings } from '../../system/letter-case.js'
import { isAbsoluteOn, realFolder, segmentsBeneath, styleOf } from '../../system/paths.js'
import { shellWord } from '../../system/words.js'
import { foldersOfKnownSessions } from './known-folders.js'
import { localFolder, mapPath, type Mapping, MappingIndex, resolveMappings } from './path-map.js'
import type { Target } from './target.js'

export interface DestinationOptions {
  map?: Mapping[]
  /** The new folder, where the sessions all come from one. */
  to?: string
  /** Make the mapped folders that do not exist. */
  mkdir?: boolean
  /** Accept folders that do not exist here yet. */
  keepPaths?: boolean
  /**
   * Asked for each folder that nothing else places. The answer is made if need be; undefined leaves it unmapped. A
   * folder that `isGone` from its own machine too holds up no restore if it is left so.
   */
  chooseFolder?: (from: string, likely: string[], isGone: boolean) => Promise<string | undefined>
}

export interface Unplaced {
  from: string
  sessions: number
  /** Where it is mapped to, if that does not exist. */
  missing?: string
}

/** Each guess looks beside every workspace. */
const MAX_GUESSES = 50

export class Destinations {
  /** Folders to make. */
  readonly toMake: string[] = []
  readonly #source: Source
  readonly #target: Target
  readonly #options: DestinationOptions
  readonly #given: Mapping[]
  /** What `to` names. */
  readonly #to: string | undefined
  readonly #spellings = new Spellings()
  /** Absent for a folder that is gone and that cannot be kept. */
  readonly #placed = new Map<string, string>()
  readonly #placedMappings = new MappingIndex()

  constructor(source: Source, target: Target, options: DestinationOptions) {
    this.#source = source
    this.#target = target
    this.#options = options
    this.#given = resolveMappings(options.map ?? [], source.machine.home)
    this.#to = options.to === undefined ? undefined : localFolder(options.to, '--to')
    if (this.#to !== undefined) this.#given.push(...this.#mappingTo(this.#to))
  }

  /** Mappings that apply to none of the sessions, which may be a typing mistake. */
  get unused(): Mapping[] {
    const { sessions, workspaces } = this.#source
    const folders = [...foldersOf(sessions).keys(), ...workspaces.map((workspace) => workspace.path)]
    return this.#given.filter(({ from }) => !folders.some((folder) => segmentsBeneath(from, folder)))
  }

  /** Places the folders of these sessions, and returns those that it cannot. `hints` count if their folders exist. */
  async place(sessions: Session[], hints: Mapping[] = []): Promise<Unplaced[]> {
    const unplaced: Unplaced[] = []
    const likeLocal = foldersOfKnownSessions(this.#source, this.#target)
    const workspaces = workspacesBySession(this.#source)
    const local = workspacesOf(this.#target.registry)
    for (const [from, members] of [...foldersOf(sessions)].sort(([a], [b]) => a.length - b.length)) {
      const isGone = this.#source.isFolderGone(from)
      const sameWorkspace = members.map(({ id }) => local.get(workspaces.get(id)?.id ?? '')?.path).find(Boolean)
      const given = mapPath(this.#given, from)
      const to = given
        ? this.#accept(given, isGone)
        : await this.#infer(from, [sameWorkspace, likeLocal.get(from), mapPath(hints, from)], isGone, members)
      if (to) {
        this.#placed.set(from, to)
        this.#placedMappings.add({ from, to })
      } else if (!isGone) unplaced.push({ from, sessions: members.length, missing: given })
    }
    return unplaced
  }

  /** Throws with the flag to give for each. */
  refuse(unplaced: Unplaced[]): void {
    if (unplaced.length > 0) throw this.#unmapped(unplaced)
  }

  /** A session that never had a folder gets the one that `to` names. */
  folderFor(from: string | undefined): string | undefined {
    if (from !== undefined) return this.#placed.get(from)
    if (this.#to === undefined) return undefined
    const to = this.#accept(this.#to, false)
    if (!to) throw new PackError('unmapped', msg('restore.no-new-folder', { to: this.#to }))
    return to
  }

  /** For a folder that no session needs. Call it after `place`, whose answers it goes by. */
  findWithoutAsking(from: string): string | undefined {
    const given = this.givenFor(from)
    return this.#placed.get(from) ?? (given ? this.#accept(given, false) : this.#find(from, []))
  }

  /** Where `map` or `to` sends a folder, whether or not that exists. */
  givenFor(from: string | undefined): string | undefined {
    return from === undefined ? this.#to : mapPath(this.#given, from)
  }

  /** The folder of a session that is `here` already. It takes a given one only if it has none, or one that never was here. */
  folderOfKnown(from: string | undefined, here: string | undefined): string | undefined {
    const given = this.givenFor(from)
    if (given === undefined) return here
    const isHomeless = here === undefined || (here === from && !realFolder(here))
    return (isHomeless ? this.#accept(given, false) : undefined) ?? here
  }

  /** Where a folder that a session changed into is now; the session's own folder if that is not known. */
  innerFolder(inner: string, session: Mapping): string {
    const mapped = mapPath([session, ...this.#given, ...this.#placedMappings.near(inner)], inner)
    return (
      mapped ??
      (session.from === session.to && isAbsoluteOn(path, inner) ? inner : realFolder(inner) && inner) ??
      session.to
    )
  }

  #mappingTo(to: string): Mapping[] {
    if (this.#given.length > 0) throw new PackError('usage', msg('restore.to-with-map'))
    const led = this.#source.sessions.filter((session) => !isSubagent(session.header))
    const folders = [...foldersOf(led.length > 0 ? led : this.#source.sessions).keys()]
    if (folders.length <= 1) return folders.map((from) => ({ from, to }))
    const flags = folders.map((from) => `--map ${shellWord(`${from}=NEW`)}`)
    throw new PackError('usage', msg('restore.to-several', { count: folders.length }), flags)
  }

  #accept(to: string, isGone: boolean, mkdir = this.#options.mkdir): string | undefined {
    const real = realFolder(to)
    if (real || !(mkdir || isGone || this.#options.keepPaths)) return real
    const future = this.#spellings.futureFolder(to)
    if (mkdir) this.toMake.push(future)
    return future
  }

  #find(from: string, local: (string | undefined)[]): string | undefined {
    const atHome = mapPath([{ from: this.#source.machine.home, to: homedir() }], from)
    for (const candidate of [...local, from, atHome, mapPath(this.#placedMappings.near(from), from)]) {
      const real = candidate && realFolder(candidate)
      if (real) return real
    }
    return this.#options.keepPaths && isAbsoluteOn(path, from) ? from : undefined
  }

  async #infer(
    from: string,
    local: (string | undefined)[],
    isGone: boolean,
    members: Session[],
  ): Promise<string | undefined> {
    const found = this.#find(from, local)
    if (found) return found
    const isWorthAsking = !isGone || members.some(isInUse)
    const answer = isWorthAsking ? await this.#options.chooseFolder?.(from, this.#likely(from), isGone) : undefined
    if (answer) return this.#accept(localFolder(answer, msg('restore.the-folder')), false, true)
    return isGone && isAbsoluteOn(path, from) ? from : undefined
  }

  /** Existing folders of the same name: in workspaces, beside them, here, and at home. */
  #likely(from: string): string[] {
    const name = styleOf(from).basename(from)
    const known = [
      ...[...workspacesOf(this.#target.registry).values()].map((each) => each.path),
      ...this.#placed.values(),
    ]
    const parents = [...known.map((each) => path.dirname(each)), process.cwd(), path.dirname(process.cwd()), homedir()]
    return unique(unique(parents).flatMap((parent) => realFolder(path.join(parent, name)) ?? []))
  }

  #unmapped(unplaced: Unplaced[]): PackError {
    const lines = unplaced.map(({ from, sessions, missing }, index) => {
      const likely = index < MAX_GUESSES ? this.#likely(from) : []
      const guess = likely[0] ?? path.join(homedir(), styleOf(from).basename(from))
      const flag = missing ? msg('restore.add-mkdir', { missing }) : `--map ${shellWord(`${from}=${guess}`)}`
      return msg('restore.unplaced', { from, sessions, flag })
    })
    return new PackError('unmapped', msg('restore.unmapped', { count: unplaced.length }), [
      ...lines,
      msg('restore.folder-options'),
    ])
  }
}

/** Whether DSH would show it in its list. */
export function isInUse({ header, mark }: Session): boolean {
  return !isSubagent(header) && mark !== 'archived'
}

function foldersOf(sessions: Session[]): Map<string, Session[]> {
  const folders = Map.groupBy(sessions, (session) => session.header.cwd ?? '')
  folders.delete('')
  return folders
}
