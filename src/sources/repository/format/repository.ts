import { msg, type Text } from '../../../messages/message.js'
import { PackError } from '../../../system/errors.js'
import type { Job } from '../../../system/job.js'
import { futureRealFolder, segmentsBeneath } from '../../../system/paths.js'
import { openStore } from '../stores/open-store.js'
import type { Store } from '../stores/store.js'
import { Origin } from './origin.js'

const FORMAT_VERSION = 2
/** An empty file, so that it has no bit to flip. */
const MARKER = `dsh-pack-repository-v${FORMAT_VERSION}`
const ANY_MARKER = /^dsh-pack-repository-v(\d+)$/
/** What systems put into a folder or a disk that is otherwise empty. */
const CLUTTER = /^(?:[.$].*|lost\+found\/|System Volume Information\/|desktop\.ini|Thumbs\.db)$/i

export function isRepositoryMarker(name: string): boolean {
  return ANY_MARKER.test(name)
}

export class Repository {
  readonly store: Store
  readonly originNames: string[]
  /** The entries of its top folder, less clutter. */
  readonly #names: string[]

  private constructor(store: Store, names: string[]) {
    this.store = store
    this.#names = names
    this.originNames = names
      .filter((name) => name.endsWith('/'))
      .map((name) => name.slice(0, -1))
      .sort()
  }

  static async open(location: string, job: Job): Promise<Repository> {
    const repository = await Repository.at(location, job)
    if (repository.exists) return repository
    throw new PackError('not-a-source', msg('repository.not-one', { location: repository.store.location }))
  }

  /** A place that may or may not hold a repository yet. */
  static async at(location: string, job: Job): Promise<Repository> {
    const store = await openStore(location, job.signal)
    const names = (await store.listTop()).map(({ name }) => name).filter((name) => !CLUTTER.test(name))
    const later = names.find((name) => Number(ANY_MARKER.exec(name)?.[1]) > FORMAT_VERSION)
    if (later)
      throw new PackError('unknown-format', msg('repository.later-format', { location: store.location, later }))
    const repository = new Repository(store, names)
    if (!repository.exists) await repository.#refuseLostMarker()
    return repository
  }

  get exists(): boolean {
    return this.#names.some(isRepositoryMarker)
  }

  /** `root` is the DSH folder that is to be backed up. A backup inside it would be lost with it. */
  refuseOtherFiles(root: string): void {
    if (this.exists || this.#names.length === 0) return
    const { location } = this.store
    if (!this.store.isRemote && segmentsBeneath(futureRealFolder(root), futureRealFolder(location)))
      throw new PackError(
        'not-a-source',
        msg('repository.in-dsh-folder', { location, root, example: `${root}-backup` }),
      )
    throw new PackError('not-a-source', msg('repository.other-files', { location }))
  }

  /** Comes before the first write. It also keeps releases that know only an earlier format from pruning here. */
  async mark(): Promise<void> {
    if (!this.#names.includes(MARKER)) await this.store.touch(MARKER)
  }

  /** As the folder is spelled. Names that differ in letter case are one folder on some disks. */
  findOriginName(name: string): string | undefined {
    return this.originNames.find((each) => each.toLowerCase() === name.toLowerCase())
  }

  /** The folder of this name, whether or not it exists yet. */
  originFor(name: string): Origin {
    return new Origin(this.store, this.findOriginName(name) ?? name)
  }

  /** The listed folder that a name or a unique prefix stands for. */
  async origin(typed: string): Promise<Origin> {
    const wanted = typed.toLowerCase().replace(/[\\/]$/, '')
    const matches = this.originNames.filter((name) => name.toLowerCase().startsWith(wanted))
    const name = this.findOriginName(wanted) ?? (matches.length === 1 ? matches[0] : undefined)
    if (name === undefined)
      throw this.askForOrigin(
        msg(matches.length === 0 ? 'repository.no-such-machine' : 'repository.machine-unclear', {
          typed,
          location: this.store.location,
        }),
      )
    const origin = new Origin(this.store, name)
    await origin.refresh()
    return origin
  }

  /** The one that is named, or all of them. */
  async origins(typed?: string): Promise<Origin[]> {
    if (typed !== undefined) return [await this.origin(typed)]
    const origins = this.originNames.map((name) => new Origin(this.store, name))
    for (const origin of origins) await origin.refresh()
    return origins
  }

  askForOrigin(message: Text): PackError {
    return new PackError('ambiguous', message, [
      msg('repository.choose-machine'),
      ...this.originNames.map((name) => `--origin ${name}`),
    ])
  }

  async #refuseLostMarker(): Promise<void> {
    const origin = this.originNames.find((name) => /-[0-9a-f]{8}$/.test(name))
    const files = origin === undefined ? [] : await this.store.list(origin)
    if (!files.some(({ name }) => name.endsWith('.snapshot'))) return
    throw new PackError(
      'bad-repository',
      msg('repository.marker-lost', { location: this.store.location, marker: MARKER }),
    )
  }
}
