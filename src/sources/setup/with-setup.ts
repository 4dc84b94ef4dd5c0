// Adds a root's set-up to the source of its sessions, less what must not travel.
import fs from 'node:fs'
import type { HeldFile } from '../../dsh/log/live-log.js'
import { isPluginData, MAX_SETUP_FILE_BYTES } from '../../dsh/setup.js'
import { msg, type Text } from '../../messages/message.js'
import { sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { readFile, slimStats } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'
import { formatBytes, shellWord } from '../../system/words.js'
import { UnreadableFile } from '../copy/unreadable-file.js'
import { holdFile } from '../root/hold.js'
import { hasBytes, type PlainFile, setupOf, type Source } from '../source.js'
import { Choices, type SetupChoices } from './choices.js'
import { findSetup, type FoundFile, MAX_FILES_IN_FOLDER, type PassedOver } from './find-setup.js'
import { recallSetup, rememberSetup } from './memory.js'
import { OWN_CREDENTIAL, PACKED, readSetupFile, Screen } from './screen.js'

export interface LeftOut {
  path: string
  code: PassedOver['code'] | 'secret' | 'credential-value' | 'packed' | 'too-large' | 'link' | 'plugin-data'
  reason: string
}

/** What a backup or an export took of the set-up. */
export interface SetupListing {
  files: string[]
  size: number
  leftOut: LeftOut[]
}

export interface SetupOptions extends SetupChoices {
  dryRun?: boolean
  /** Search every file again. */
  rehash?: boolean
}

/** What the last snapshot knew. */
export interface EarlierSetup {
  excluded: string[]
  has(path: string): boolean
}

export interface WithSetup {
  source: Source
  leftOut: LeftOut[]
  excluded: string[]
  /** Whether a folder could not be read. */
  isIncomplete: boolean
}

interface Objection {
  code: LeftOut['code']
  reason: Text
  /** What the user can do about it. One with no advice is as the user would expect, and is not mentioned each time. */
  advice?: Text
}

/** For before anything is written. */
export function checkSetupChoices(root: string, choices: SetupChoices): void {
  if (choices.include?.length || choices.exclude?.length) new Choices(recallSetup(root).choices).add(root, choices)
}

export function listingOf(source: Source, leftOut: LeftOut[]): SetupListing {
  const files = setupOf(source).filter(hasBytes)
  return { files: files.map(({ path }) => path), size: sum(files, ({ file }) => file.size), leftOut }
}

/** For an archive of some sessions or none, which must name no other. */
export function withoutPluginData(source: Source, job: Job): Pick<WithSetup, 'source' | 'leftOut'> {
  const data = new Set(setupOf(source).filter(({ path }) => isPluginData(path)))
  const reason = job.say(msg('setup.why-plugin-data'))
  const leftOut = [...data].filter(hasBytes).map(({ path }): LeftOut => ({ path, code: 'plugin-data', reason }))
  if (leftOut.length > 0) job.notes.push(msg('setup.plugin-data', { count: leftOut.length }))
  return { source: { ...source, files: source.files.filter((file) => !data.has(file)) }, leftOut }
}

export async function withSetup(
  source: Source,
  root: string,
  options: SetupOptions,
  job: Job,
  earlier?: EarlierSetup,
): Promise<WithSetup> {
  const memory = recallSetup(root)
  const choices = new Choices(memory.choices)
  choices.inherit(earlier?.excluded ?? [])
  choices.add(root, options)
  const screen = new Screen(root, options.rehash ? { scannedWith: '', scans: [] } : memory)
  const found = await findSetup(root, choices, job)

  const leftOut: LeftOut[] = []
  const leaveOut = (path: string, { code, reason, advice }: Objection): void => {
    leftOut.push({ path, code, reason: job.say(reason) })
    if (!advice) return
    const message = msg('setup.left-out', { path, reason, advice })
    // Nobody reads the notes of a nightly backup, so the night on which a file drops out of it has a problem.
    if (earlier?.has(path)) job.problems.push({ code: 'setup-left-out', path, message })
    else job.notes.push(message)
  }
  for (const each of found.passedOver) if (each.code !== 'sessions') leaveOut(each.path, objectionToFolder(each))
  for (const { path, reason } of found.unreadable)
    job.problems.push({ code: 'setup-left-out', path, message: msg('tree.unreadable', { path, reason }) })

  const files: PlainFile[] = []
  const taken = new Map<SourceFile, FoundFile>()
  for (const each of found.files) {
    const objection = await objectionTo(each, choices, screen)
    if (objection) leaveOut(each.path, objection)
    if (objection?.code === 'excluded') continue
    const plain = objection ? placeholderFor(each) : plainFileOf(each)
    files.push(plain)
    if (!objection) taken.set(plain.file, each)
    if (job.isBreathDue) await job.advance()
  }
  if (!options.dryRun) await rememberSetup(root, memory, { choices: choices.entries, ...screen.memory }, job)

  const setupFiles = new Set(files.map(({ file }) => file))
  const hold = async (file: SourceFile): Promise<HeldFile> => {
    if (!setupFiles.has(file)) return holdFile(root, file)
    const own = taken.get(file)
    return own ? holdSearched(own, choices, screen) : heldBytes(Buffer.alloc(0), file.stats)
  }
  return {
    source: { ...source, files: [...source.files, ...files], hold },
    leftOut,
    excluded: choices.excluded,
    isIncomplete: found.unreadable.length > 0,
  }
}

function plainFileOf({ path, real, stats, folderId }: FoundFile): PlainFile {
  const { size } = stats
  const file: SourceFile = { path, size, stats: slimStats(stats), read: (reading) => readFile(real, 0, size, reading) }
  return { file, path, folderId, executable: (stats.mode & fs.constants.S_IXUSR) !== 0 || undefined }
}

/** A name with no bytes, so that a restore can say what it cannot bring back. */
function placeholderFor({ path, link }: FoundFile): PlainFile {
  const stats = { size: 0, mtimeMs: 0, ctimeMs: 0, birthtimeMs: 0, ino: 0 }
  return { file: { path, size: 0, stats, read: () => [] }, path, link, omitted: link === undefined || undefined }
}

function heldBytes(bytes: Buffer, stats: HeldFile['stats']): HeldFile {
  const size = bytes.length
  return { size, stats, tailStart: () => size, read: (start, end) => (start < end ? [bytes.subarray(start, end)] : []) }
}

/** The file may have changed since it was searched. */
async function holdSearched(file: FoundFile, choices: Choices, screen: Screen): Promise<HeldFile> {
  const read = readSetupFile(file)
  const objection = objectionToKinds(file.path, await screen.kindsIn(file, read), choices)
  if (objection) throw new UnreadableFile('log-changed', msg('sources.replaced'))
  return heldBytes(read.bytes, slimStats(read.stats))
}

function includeOrExclude(path: string): Text {
  return msg('setup.include-or-exclude', { argument: shellWord(path) })
}

function objectionToFolder({ path, code }: PassedOver): Objection {
  if (code !== 'too-many') return { code, reason: msg(`setup.why-${code}`) }
  return { code, reason: msg('setup.why-too-many', { count: MAX_FILES_IN_FOLDER }), advice: includeOrExclude(path) }
}

async function objectionTo(file: FoundFile, choices: Choices, screen: Screen): Promise<Objection | undefined> {
  const { path, link, stats } = file
  if (choices.of(path) === 'exclude') return { code: 'excluded', reason: msg('setup.why-excluded') }
  if (link !== undefined) return { code: 'link', reason: msg('setup.why-link', { link }) }
  if (stats.size > MAX_SETUP_FILE_BYTES) {
    const reason = msg('setup.why-too-large', { limit: formatBytes(MAX_SETUP_FILE_BYTES) })
    return { code: 'too-large', reason, advice: msg('setup.copy-or-exclude', { argument: shellWord(path) }) }
  }
  try {
    return objectionToKinds(path, await screen.kindsIn(file), choices)
  } catch (error) {
    // Holding it fails in the same way, and the copy reports that.
    if (error instanceof UnreadableFile) return undefined
    throw error
  }
}

function objectionToKinds(path: string, kinds: string[], choices: Choices): Objection | undefined {
  if (kinds.includes(OWN_CREDENTIAL)) {
    const advice = msg('setup.remove-or-exclude', { argument: shellWord(path) })
    return { code: 'credential-value', reason: msg('setup.why-credential-value'), advice }
  }
  if (kinds.length === 0 || choices.of(path) === 'include') return undefined
  const advice = includeOrExclude(path)
  if (kinds.includes(PACKED)) return { code: 'packed', reason: msg('setup.why-packed'), advice }
  return { code: 'secret', reason: msg('setup.why-secret', { kinds }), advice }
}
