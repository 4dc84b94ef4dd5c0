import fs from 'node:fs'
import { uptime } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { msg } from '../messages/message.js'
import { attempt, hasCode, PackError } from './errors.js'
import { hostLabel } from './host.js'
import { unlessMissing } from './read.js'

/** A folder of empty files, on a disk or a remote. It need not offer an exclusive create. */
export interface LockFolder {
  location: string
  list(): Promise<string[]> | string[]
  add(name: string): Promise<void> | void
  remove(name: string): Promise<void> | void
}

const LOCK_NAME = /^(?<host>[\w-]+)\.(?<pid>\d+)\.(?<birth>[a-z\d]+)(?:_(?<space>\w*))?\.(?<since>\d+)\.\w+\.lock$/
const ATTEMPTS = 3
/** We cannot see another machine's processes, so its lock counts for this long. */
const FOREIGN_LOCK_MS = 24 * 60 * 60 * 1000

/** The plugin holds a lock for a moment every minute, so other runs wait for it, for this long. */
const BRIEF_LOCK = /\.brief_\w+\.lock$/
const BRIEF_LOCK_MS = 60_000

const heldHere = new Set<string>()
let noncePrefix = ''

export function takeBriefLocks(): void {
  noncePrefix = 'brief_'
}

/** Whether the lock has gone, or its process has, by the deadline. */
async function outwait(holder: string, folder: LockFolder, deadline: number): Promise<boolean> {
  for (; Date.now() < deadline; await sleep(200))
    if (!isHeld(holder) || !(await folder.list()).includes(holder)) return true
  return false
}

/** Tells a process from a later one with its pid, where the system says when it started. A zombie has none. */
function birthOf(pid: number): string | undefined {
  if (process.platform !== 'linux') return '0'
  const stat = unlessMissing(() => fs.readFileSync(`/proc/${pid}/stat`, 'latin1'))
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ')
  return fields?.[0] === 'Z' ? undefined : fields?.[19]
}

/** A container, WSL or a cloned machine can have our host's name, and processes that we cannot see. */
function processSpace(): string {
  const namespace = attempt(() => fs.readlinkSync('/proc/self/ns/pid'))
  const boot = attempt(() => fs.readFileSync('/proc/sys/kernel/random/boot_id', 'latin1'))
  return `${namespace?.replace(/\D/g, '') ?? ''}${boot?.slice(0, 8) ?? ''}`
}

export function isHeld(name: string): boolean {
  const { host, pid, birth, space = processSpace(), since } = LOCK_NAME.exec(name)?.groups ?? {}
  const age = Date.now() - Number(since)
  const isRecent = Math.abs(age) < FOREIGN_LOCK_MS
  const isSinceBoot = age < uptime() * 1000
  if (host !== hostLabel()) return isRecent
  if (space !== processSpace()) return isRecent && isSinceBoot
  if (Number(pid) === process.pid) return heldHere.has(name)
  try {
    process.kill(Number(pid), 0)
  } catch (error) {
    if (hasCode(error, 'ESRCH')) return false
  }
  return process.platform === 'linux' ? birthOf(Number(pid)) === birth : isSinceBoot
}

/** Each contender adds its own file and then looks for others, so two can both lose but never both win. */
export async function withLock<Result>(folder: LockFolder, work: () => Promise<Result>): Promise<Result> {
  const nonce = noncePrefix + Math.random().toString(36).slice(2, 8)
  const name = `${hostLabel()}.${process.pid}.${birthOf(process.pid)}_${processSpace()}.${Date.now()}.${nonce}.lock`
  const deadline = Date.now() + BRIEF_LOCK_MS
  let losses = 0
  heldHere.add(name)
  try {
    for (;;) {
      await folder.add(name)
      const others = (await folder.list()).filter((other) => other !== name && LOCK_NAME.test(other))
      const holder = others.find(isHeld)
      if (!holder) {
        for (const stale of others) await folder.remove(stale)
        return await work()
      }
      await folder.remove(name)
      await sleep(Math.random() * 50)
      if (BRIEF_LOCK.test(holder) && (await outwait(holder, folder, deadline))) continue
      losses++
      if (losses === ATTEMPTS || (await folder.list()).includes(holder)) throw lockedBy(holder, folder)
    }
  } finally {
    heldHere.delete(name)
    try {
      await folder.remove(name)
    } catch {
      // A lock that cannot be removed is stale from now on, and the next run removes it.
    }
  }
}

function lockedBy(holder: string, folder: LockFolder): PackError {
  const [host, pid] = holder.split('.')
  return new PackError(
    'locked',
    msg('system.locked', { pid: pid ?? '', host: host ?? '', location: folder.location, holder }),
  )
}
