// Restores the set-up files of a source. Their names and contents are untrusted.
import fs from 'node:fs'
import { posix, resolve } from 'node:path'
import { STATE_FOLDER } from '../../changes/history.js'
import { type Group, stampOf, type Step } from '../../changes/plan.js'
import { ATTACHMENTS, inRoot, SESSIONS, STORAGES } from '../../dsh/layout.js'
import {
  CREDENTIAL_FILES,
  foldPath,
  isPatchFile,
  MAX_SETUP_FILE_BYTES,
  turnsCompressionOff,
  whyNotSetup,
} from '../../dsh/setup.js'
import { fileInRoot, isShortName, occupantOf } from '../../dsh/side-files.js'
import { msg, type Text } from '../../messages/message.js'
import { type PlainFile, setupOf, type Source } from '../../sources/source.js'
import { collect } from '../../system/chunks.js'
import { attempt } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { TakenNames } from '../../system/letter-case.js'
import { futureRealFolder, isPortableName, segmentsBeneath } from '../../system/paths.js'
import { hasSameContent } from '../../system/source-file.js'
import { formatBytes } from '../../system/words.js'

const MAX_PATH_BYTES = 1024
const EXECUTABLE = 0o700

export interface SetupOutcome {
  path: string
  /** `keep`: it is here already. `conflict`: a different file is here, and stays. */
  action: 'add' | 'replace' | 'keep' | 'conflict' | 'skip'
}

export interface SetupTarget {
  root: string
  replaces: boolean
  /** Whether the root has compressed logs once the restore is done. */
  hasCompressedLogs: boolean
}

type Decision = Pick<SetupOutcome, 'action'> & { step?: Step; reason?: Text }

/** Whether a path stays inside the root, and names on this system the file that it seems to. */
export function isSafePath(path: string): boolean {
  const isSafe = (name: string): boolean => {
    if (process.platform === 'win32' && !isPortableName(name)) return false
    const isOdd = /^[. ]*$|[\\:\p{Cc}]/u.test(name) || isShortName(name)
    return !isOdd && Buffer.byteLength(name) <= 255
  }
  return Buffer.byteLength(path) <= MAX_PATH_BYTES && path.split('/').every(isSafe)
}

/** Whether a patch that turns compression off will be written to a root that has no log. */
export async function bringsPlainLogs(source: Source, root: string, replaces: boolean): Promise<boolean> {
  const planner = new SetupPlanner({ root, replaces, hasCompressedLogs: false })
  for (const file of setupOf(source)) if ((await makesLogsPlain(file)) && (await planner.decide(file)).step) return true
  return false
}

async function makesLogsPlain({ path, file }: PlainFile): Promise<boolean> {
  if (!isPatchFile(path) || file.size > MAX_SETUP_FILE_BYTES) return false
  return turnsCompressionOff((await collect(file.read())).toString())
}

export async function planSetupFiles(
  files: PlainFile[],
  target: SetupTarget,
  job: Job,
): Promise<{ groups: Group[]; outcomes: SetupOutcome[] }> {
  const planner = new SetupPlanner(target)
  const groups: Group[] = []
  const outcomes: SetupOutcome[] = []
  for (const file of files) {
    const { path } = file
    const { action, step, reason } = await planner.decide(file)
    outcomes.push({ path, action })
    if (step) groups.push({ steps: [step], irreplaceable: action === 'replace' || undefined })
    if (reason) job.problems.push({ code: 'setup-skipped', path, message: msg('setup.skipped', { path, reason }) })
    if (action === 'conflict')
      job.problems.push({ code: 'setup-conflict', path, message: msg('setup.differs', { path }) })
    await job.advance()
  }
  return { groups, outcomes }
}

class SetupPlanner {
  readonly #target: SetupTarget
  readonly #names = new TakenNames()
  readonly #linkedPlaces: string[]

  constructor(target: SetupTarget) {
    this.#target = target
    this.#linkedPlaces = linkedPlacesIn(target.root)
  }

  async decide(plain: PlainFile): Promise<Decision> {
    const { root, replaces, hasCompressedLogs } = this.#target
    const { file, path, executable } = plain
    const reason = this.#objectionTo(plain)
    if (reason) return { action: 'skip', reason }

    const stats = attempt(() => fs.statSync(inRoot(root, path)))
    if (stats?.isFile() && (await hasSameContent(fileInRoot(root, path, stats), file))) return { action: 'keep' }
    const occupant = occupantOf(root, '.', path)
    if (occupant === 'other') return { action: 'skip', reason: msg('setup.why-in-the-way') }
    if (hasCompressedLogs && (await makesLogsPlain(plain)))
      return { action: 'skip', reason: msg('setup.why-plain-logs') }

    const step: Step = { path, content: () => file.read(), size: file.size, mode: executable ? EXECUTABLE : undefined }
    if (occupant === 'none') return { action: 'add', step }
    return replaces ? { action: 'replace', step: { ...step, before: stampOf(occupant.stats) } } : { action: 'conflict' }
  }

  #objectionTo({ path, file }: PlainFile): Text | undefined {
    if (!isSafePath(path)) return msg('setup.why-unsafe')
    const folded = foldPath(path)
    const isLinkedTo = this.#linkedPlaces.some((place) => `${folded}/`.startsWith(`${place}/`))
    if (whyNotSetup(path) || isLinkedTo) return msg('setup.why-not-setup')
    if (file.size > MAX_SETUP_FILE_BYTES)
      return msg('setup.why-too-large', { limit: formatBytes(MAX_SETUP_FILE_BYTES) })
    return this.#names.take(path) ? undefined : msg('setup.why-name-taken')
  }
}

/** Where in the root DSH's own files really are, if the user has made links of them. Folded. */
function linkedPlacesIn(root: string): string[] {
  const realRoot = futureRealFolder(root)
  return [...CREDENTIAL_FILES, SESSIONS, STORAGES, posix.dirname(ATTACHMENTS), STATE_FOLDER].flatMap((name) => {
    const link = attempt(() => fs.readlinkSync(inRoot(root, name)))
    if (link === undefined) return []
    const real = attempt(() => fs.realpathSync.native(inRoot(root, name))) ?? futureRealFolder(resolve(realRoot, link))
    const segments = segmentsBeneath(realRoot, real)
    return segments ? [foldPath(segments.join('/'))] : []
  })
}
