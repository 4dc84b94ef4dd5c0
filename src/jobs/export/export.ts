import type { Writable } from 'node:stream'
import { noteUnfinishedChange } from '../../changes/history.js'
import { resolveRoot, type RootOptions } from '../../dsh/layout.js'
import { noteOtherHomes } from '../../dsh/runtime/known-homes.js'
import { msg } from '../../messages/message.js'
import { type DecryptionOptions, encrypterFor, type EncryptionOptions } from '../../sources/archive/age.js'
import { readBackArchive, WrittenBytes } from '../../sources/archive/read-back.js'
import { archiveOf } from '../../sources/archive/write.js'
import { describeSessions, type SessionInfo } from '../../sources/describe.js'
import { toCarry, withSource } from '../../sources/open-source.js'
import type { SnapshotChoice } from '../../sources/repository/open-snapshot.js'
import { openRoot } from '../../sources/root/open-root.js'
import { isFiltered, type Selection } from '../../sources/select.js'
import type { SetupChoices } from '../../sources/setup/choices.js'
import {
  type LeftOut,
  listingOf,
  type SetupListing,
  withoutPluginData,
  withSetup,
} from '../../sources/setup/with-setup.js'
import { narrow, setupOf, type Source } from '../../sources/source.js'
import type { Chunks } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { isFirstTime } from '../../system/state-folder.js'
import { type Output, outputTo } from './output.js'

export interface ExportOptions extends RootOptions, EncryptionOptions, SnapshotChoice, SetupChoices {
  selection: Selection
  /** A path, or a stream, which is left open. */
  output: string | Writable
  overwrite?: boolean
  /** A source to read in place of the root: a backup repository, or any other that `restore` takes. */
  from?: string
  /** Paths of age identity files, for an encrypted `from`. */
  identities?: string[]
  /** For an encrypted `from`. The default is `passphrase`. */
  fromPassphrase?: DecryptionOptions['passphrase']
  /** Take the set-up too or, if no session is chosen, alone. Plugins' data comes only with all sessions. */
  setup?: boolean
}

export interface ExportResult extends Report {
  /** Null for a stream. */
  output: string | null
  /** Bytes written. */
  size: number
  sessions: SessionInfo[]
  /** Null unless it was asked for. */
  setup: SetupListing | null
}

/** Writes the chosen sessions as one archive. It is safe while DSH is running. */
export function exportSessions(options: ExportOptions): Promise<ExportResult> {
  return runJob(options, async (job) => {
    const { selection, from, setup = false } = options
    const hasSelection = selection.all || isFiltered(selection)
    if (!hasSelection && !setup) throw new PackError('usage', msg('export.no-selection'))
    const hasChoices = !!options.include?.length || !!options.exclude?.length
    if (hasChoices && (!setup || from !== undefined)) throw new PackError('usage', msg('setup.choices-need-setup'))
    if (from === undefined && (options.snapshot !== undefined || options.origin !== undefined))
      throw new PackError('usage', msg('export.needs-repository'))
    if (from === undefined && options.identities?.length)
      throw new PackError('usage', msg('export.identity-needs-from'))
    const root = resolveRoot(options.root)
    if (from === undefined) noteOtherHomes(options, job)
    const output = outputTo(options.output, root, options)
    const encrypt = await encrypterFor(options)

    const write = async (found: Source, leftOut: LeftOut[] = []): Promise<Omit<ExportResult, keyof Report>> => {
      if (setup) checkSetupToExport(found, job)
      if (!hasSelection) job.notes.push(msg('setup.alone'))
      const taken = selection.all ? { source: found, leftOut: [] } : withoutPluginData(found, job)
      const chosen = hasSelection ? taken.source : narrow({ ...taken.source, listsEveryWorkspace: false }, [], [])
      const { size, copied } = await writeArchive(await toCarry(chosen, selection, job), output, encrypt, job)
      if (await isFirstTime('export')) job.notes.push(msg('export.holds-secrets'))
      return {
        output: output.path,
        size,
        sessions: describeSessions(copied),
        setup: setup ? listingOf(copied, [...leftOut, ...taken.leftOut]) : null,
      }
    }

    if (from === undefined) {
      noteUnfinishedChange(root, job)
      const sessions = await openRoot(root, selection, job, { listsEveryWorkspace: setup })
      if (!setup) return write(sessions)
      const { source, leftOut } = await withSetup(sessions, root, options, job)
      return write(source, leftOut)
    }
    const passphrase = options.fromPassphrase ?? options.passphrase
    return withSource({ ...options, source: from, passphrase }, job, write)
  })
}

function checkSetupToExport(source: Source, job: Job): void {
  const { location } = source
  if (source.hasUncheckedSetup) throw new PackError('usage', msg('setup.unchecked', { location }))
  if (setupOf(source).length === 0) job.notes.push(msg('setup.none', { location }))
}

export async function writeArchive(
  source: Source,
  output: Output,
  encrypt: ((plain: Chunks) => Chunks) | undefined,
  job: Job,
): Promise<{ size: number; copied: Source }> {
  let copied = source
  const onCopied = (held: Source): void => {
    copied = held
  }
  const archive = archiveOf(source, job, { willBeReadBack: output.isFile && !encrypt, onCopied })
  const written = new WrittenBytes()
  const size = encrypt
    ? await output.write(written.watch(encrypt(archive)), (path) => written.readBack(path, job))
    : await output.write(archive, (path) => readBackArchive(path, job))
  return { size, copied }
}
