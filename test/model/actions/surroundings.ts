// Clocks, sync tools, permissions and bad disks.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { logsIn, registryPath } from '../root.js'
import { DAY, HOUR, remove } from '../world.js'
import type { Context } from './action.js'
import { finishPausedJobs } from './concurrency.js'
import { flipAnyBit } from './damage.js'

/** Leaves room for the minutes that steps take. */
const LONGEST_DELAY = 20 * HOUR

export function deliverLateFiles({ world }: Context) {
  if (world.late.size === 0) return undefined
  for (const [path, waiting] of world.late) {
    fs.mkdirSync(dirname(path), { recursive: true })
    fs.renameSync(waiting, path)
  }
  world.late.clear()
  world.disturbances++
  return 'deliver the late files'
}

/** Ends every delay. */
export async function settle(context: Context) {
  const done = [deliverLateFiles(context), ...(await finishPausedJobs(context))]
  context.world.waitingSince = undefined
  return done.filter(Boolean)
}

async function moveClock(context: Context, by: number, description: string) {
  const { world, paused, unboundedDelays } = context
  if (world.late.size === 0 && paused.length === 0) world.waitingSince = undefined
  const delay = world.waitingSince === undefined ? 0 : Math.abs(world.now + by - world.waitingSince)
  const done = delay > LONGEST_DELAY && !unboundedDelays ? await settle(context) : []
  world.now += by
  return [...done, description].join('; ')
}

export function passTime(context: Context) {
  const hours = context.random.pick([1, 8, 24, 24, 72, 240, 1000])
  return moveClock(context, hours * HOUR, `${hours} hours pass`)
}

export function setClock(context: Context) {
  const { world, random } = context
  const isPutRight = world.clockError !== 0 && random.chance(0.6)
  const error = isPutRight ? 0 : random.pick([-1, 1]) * random.pick([2 * HOUR, 3 * DAY, 40 * DAY, 4000 * DAY])
  const by = error - world.clockError
  world.clockError = error
  return moveClock(context, by, `the clock is now off by ${error / HOUR} hours`)
}

/** Mostly the newest, as a sync tool would have it. */
function pickFiles({ random }: Context, paths: string[]) {
  const dated = paths.map((path) => ({ path, time: fs.statSync(path).mtimeMs }))
  const newestFirst = dated.sort((a, b) => b.time - a.time).map(({ path }) => path)
  const candidates = random.chance(0.6) ? newestFirst.slice(0, 4) : newestFirst
  const share = random.pick([0, 0, 0.5])
  const one = random.pick(candidates)
  return candidates.filter((path) => path === one || random.chance(share))
}

export function delayFiles(context: Context) {
  const { world, origin } = context
  const files = pickFiles(context, world.storedFiles(origin)).filter((path) => !world.late.has(path))
  if (files.length === 0) return undefined
  for (const path of files) {
    world.late.set(path, world.scratch())
    fs.renameSync(path, world.late.get(path))
  }
  world.waitingSince ??= world.now
  world.disturbances++
  return `late: ${files.map((path) => world.nameOf(path)).join(', ')}`
}

/** Any file that a job ever removed may come back, its marks and temporary files too. */
export function bringBackFiles(context: Context) {
  const { world, origin } = context
  const homeOf = (name: string) => join(world.repository, decodeURIComponent(name))
  const names = fs.readdirSync(world.trash).sort()
  const gone = names.filter((name) => name.startsWith(`${origin}%`) && !name.endsWith('.lock'))
  const copies = new Map(gone.map((name) => [join(world.trash, name), homeOf(name)]))
  const chosen = pickFiles(context, [...copies.keys()]).filter((copy) => !fs.existsSync(copies.get(copy)))
  if (chosen.length === 0) return undefined
  for (const copy of chosen) {
    fs.mkdirSync(dirname(copies.get(copy)), { recursive: true })
    fs.renameSync(copy, copies.get(copy))
  }
  world.disturbances++
  return `back again: ${chosen.map((copy) => world.nameOf(copies.get(copy))).join(', ')}`
}

export function deleteLocks({ world, origin }: Context) {
  const locks = world.storedFiles(origin).filter((path) => path.endsWith('.lock'))
  for (const lock of locks) remove(lock)
  return locks.length > 0 ? 'delete the lock files' : undefined
}

export function makeUnreadable(context: Context) {
  const { world, random, root, origin } = context
  const inRoot = [random.pick([...logsIn(root), registryPath(root)])]
  const files = random.chance(0.7) ? pickFiles(context, world.storedFiles(origin)) : inRoot
  const paths = random.chance(0.15) ? files.slice(0, 1).map(dirname) : files
  if (paths.length === 0) return undefined
  const code = random.pick(['EACCES', 'EIO'])
  for (const path of paths) world.unreadable.set(path, code)
  world.disturbances++
  return `${code}: ${paths.map((path) => world.nameOf(path)).join(', ')}`
}

export function makeReadable({ world }: Context) {
  if (world.unreadable.size === 0) return undefined
  world.unreadable.clear()
  return 'everything can be read again'
}

/** What the rot itself destroys is no longer owed. All that it leaves still is. */
export async function rotRepository(context: Context) {
  const { world, random, origin, oracle, paused } = context
  const path = random.pick(world.storedFiles(origin).filter((each) => /\.(pack|snapshot|layer|ledger)$/.test(each)))
  if (!path || fs.statSync(path).size === 0 || world.late.size > 0 || paused.length > 0) return undefined
  const { atime, mtime } = fs.statSync(path)
  const bytes = fs.readFileSync(path)
  const done = flipAnyBit(bytes, random)
  fs.writeFileSync(path, bytes)
  fs.utimesSync(path, atime, mtime)
  world.disturbances++
  oracle.refresh()
  for (const fact of await oracle.missing()) oracle.ledger.owed.delete(fact)
  return `${world.nameOf(path)}: ${done}`
}
