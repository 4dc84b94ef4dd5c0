import { Checksum } from '../system/checksum.js'
import { hasCode, PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { hostLabel } from '../system/host.js'
import { foldCase, futureRealFolder, isPortableName } from '../system/paths.js'
import { Origin } from './origin.js'
import { openStore } from './stores/open-store.js'
import { putFile, type Store } from './stores/store.js'

/** An empty file, so that it has no bit to flip. */
const MARKER = 'dsh-pack-repository-v1'
const ANY_MARKER = /^dsh-pack-repository-v(\d+)$/
/** What systems put into a folder or a disk that is otherwise empty. */
const CLUTTER = /^(?:[.$].*|lost\+found\/|System Volume Information\/|desktop\.ini|Thumbs\.db)$/i
const ORIGIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u

/** The folder that this machine's root owns in any repository. */
export function ownOriginName(root: string): string {
  return `${hostLabel()}-${new Checksum().update(Buffer.from(foldCase(futureRealFolder(root)))).hex.slice(0, 8)}`
}

export function checkOriginName(name: string): string {
  if (ORIGIN_NAME.test(name) && isPortableName(name)) return name
  throw new PackError(
    'usage',
    `--origin ${name} cannot name a folder on every system.`,
    'Use up to 64 letters, digits, - and _.',
  )
}

export function isRepositoryMarker(name: string): boolean {
  return ANY_MARKER.test(name)
}

export class Repository {
  readonly store: Store
  readonly originNames: string[]

  private constructor(store: Store, originNames: string[]) {
    this.store = store
    this.originNames = originNames
  }

  static async open(
    location: string,
    job: Job,
    { ifAbsent }: { ifAbsent?: 'create' | 'pretend' } = {},
  ): Promise<Repository> {
    const store = await openStore(location, job.signal)
    const names = (await store.listTop()).map(({ name }) => name).filter((name) => !CLUTTER.test(name))
    const later = names.find((name) => isRepositoryMarker(name) && name !== MARKER)
    if (later)
      throw new PackError(
        'unknown-format',
        `${store.location} is a ${later}, which this dsh-pack cannot read.`,
        'Update dsh-pack.',
      )
    if (!names.includes(MARKER)) {
      const folder = names.find((name) => /-[0-9a-f]{8}\/$/.test(name))
      if (folder && (await store.list(folder.slice(0, -1))).some(({ name }) => name.endsWith('.snapshot')))
        throw new PackError(
          'bad-repository',
          `${store.location} has lost its marker file.`,
          `Create an empty file named ${MARKER} in it.`,
        )
      if (!ifAbsent)
        throw new PackError(
          'not-a-source',
          `${store.location} is not a dsh-pack repository.`,
          'Name the folder that `dsh-pack backup` was given, or an archive.',
        )
      if (names.length > 0)
        throw new PackError(
          'not-a-source',
          `${store.location} holds other files and is not a dsh-pack repository.`,
          `Name a new or empty folder, such as ${store.location}/dsh-backup.`,
        )
      if (ifAbsent === 'create')
        await putFile(store, MARKER).catch((error) => {
          if (!hasCode(error, 'EEXIST')) throw error
        })
    }
    return new Repository(
      store,
      names
        .filter((name) => name.endsWith('/'))
        .map((name) => name.slice(0, -1))
        .sort(),
    )
  }

  /** The folder of this name, whether or not it exists yet. Names that differ in letter case are one folder on some disks. */
  originFor(name: string): Origin {
    return new Origin(this.store, this.originNames.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name)
  }

  /** The listed folder that a name or a unique prefix stands for, or all of them. */
  async origins(typed?: string): Promise<Origin[]> {
    const wanted = typed?.toLowerCase().replace(/[\\/]$/, '') ?? ''
    const exact = this.originNames.filter((name) => name.toLowerCase() === wanted)
    const names = exact.length > 0 ? exact : this.originNames.filter((name) => name.toLowerCase().startsWith(wanted))
    if (typed !== undefined && names.length !== 1)
      throw this.askForOrigin(`--origin ${typed} names ${names.length} of the origins in ${this.store.location}.`)
    const origins = names.map((name) => new Origin(this.store, name))
    for (const origin of origins) await origin.refresh()
    return origins
  }

  askForOrigin(message: string): PackError {
    return new PackError('ambiguous', message, [
      'Add one of these:',
      ...this.originNames.map((name) => `--origin ${name}`),
    ])
  }
}
