// Runs the rclone program. Its configuration, and so every secret, stays with rclone.
import { spawn } from 'node:child_process'
import { addAbortSignal } from 'node:stream'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { msg } from '../../../messages/message.js'
import { type Chunks, collect, concat } from '../../../system/chunks.js'
import { hasCode, messageOf, PackError } from '../../../system/errors.js'
import { interrupted } from '../../../system/job.js'

/** The first with `rcat --size`. */
const OLDEST = { major: 1, minor: 56 }

/** Defaults that the user's own environment overrides. They bound how long a dead server is waited for. */
const SETTINGS = {
  RCLONE_RETRIES: '1',
  RCLONE_LOW_LEVEL_RETRIES: '3',
  RCLONE_CONTIMEOUT: '15s',
  RCLONE_TIMEOUT: '60s',
  RCLONE_ASK_PASSWORD: 'false',
  RCLONE_BUFFER_SIZE: '1M',
  // A rotten block of a crypt remote then reads as zeros, which our checksums find, and the rest stays readable.
  RCLONE_CRYPT_PASS_BAD_BLOCKS: 'true',
}
/** Settings that would put other text into a file's bytes, hide files or errors, or skip a write. */
const INTERFERING =
  /^RCLONE_(?:PROGRESS|VERBOSE|LOG|STATS|SYSLOG|USE_JSON|DRY_RUN|INTERACTIVE|FILTER|INCLUDE|EXCLUDE|FILES_FROM|M(?:IN|AX)_(?:AGE|SIZE))/i

export function rcloneProgram(): string {
  return process.env.DSH_PACK_RCLONE || 'rclone'
}

export function missingRclone(location: string): PackError {
  return new PackError('no-rclone', msg('repository.no-rclone', { location }))
}

/** rclone ran, and did not succeed. */
export class RcloneFailure extends PackError {
  /** Null if a signal ended it. */
  readonly status: number | null
  /** All that it wrote to standard error. */
  readonly complaint: string

  constructor(location: string, status: number | null, complaint: string) {
    // Each message starts with a date and a time, and may run over several lines.
    const lastMessage = complaint.split(/^[\d/]+ [\d:]+ (?:[A-Z]+ ?: )?/m).at(-1) ?? ''
    const cause =
      lastMessage.replaceAll(/\s+/g, ' ').trim() || msg('repository.rclone-status', { status: String(status) })
    super('remote', msg('repository.rclone-failed', { location, reason: cause }))
    this.status = status
    this.complaint = complaint
  }
}

export interface RcloneRun {
  /** The repository, for messages. */
  location: string
  signal: AbortSignal | undefined
  input?: Chunks
}

/** Yields what rclone prints. An abort ends it at once, whether or not rclone has gone yet. */
export async function* runRclone(args: string[], { location, signal, input = [] }: RcloneRun): AsyncGenerator<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => !INTERFERING.test(name))
  const env = { ...SETTINGS, ...Object.fromEntries(inherited) }
  const child = spawn(rcloneProgram(), args, { env, signal, windowsHide: true })
  const ended = new Promise<number | Error | null>((resolve) => child.on('error', resolve).on('close', resolve))
  const complaint = text(child.stderr).catch(() => '')
  // If rclone stops reading, its status says why.
  pipeline(concat(input), child.stdin).catch(() => {})
  if (signal) addAbortSignal(signal, child.stdout)
  try {
    yield* child.stdout as AsyncIterable<Buffer>
    const status = await ended
    if (status instanceof Error) throw cannotStart(location, status)
    if (status !== 0) throw new RcloneFailure(location, status, await complaint)
  } catch (error) {
    throw signal?.aborted ? interrupted() : error
  } finally {
    child.kill()
    child.stdin.destroy()
    child.stderr.destroy()
    child.unref()
  }
}

function cannotStart(location: string, cause: Error): PackError {
  if (hasCode(cause, 'ENOENT')) return missingRclone(location)
  return new PackError(
    'no-rclone',
    msg('repository.rclone-not-started', { location, program: rcloneProgram(), reason: messageOf(cause) }),
  )
}

/** A build that names no version is given the benefit of the doubt. */
export async function refuseOldRclone(run: RcloneRun): Promise<void> {
  const output = await collect(runRclone(['version'], run))
  const version = /^rclone v(\d+)\.(\d+)/.exec(output.toString())
  if (!version) return
  const major = Number(version[1])
  const minor = Number(version[2])
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) return
  throw new PackError(
    'no-rclone',
    msg('repository.old-rclone', {
      location: run.location,
      needed: `${OLDEST.major}.${OLDEST.minor}`,
      program: rcloneProgram(),
      found: `${major}.${minor}`,
    }),
  )
}
