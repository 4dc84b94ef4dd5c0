// Runs one call of the library under a made-up clock, seeded chance and a disk that may fail.
import { Writable } from 'node:stream'
import * as library from '../../src/index.js'
import { Disk, type DiskConditions, useDisk } from './disk.js'
import { Random } from './random.js'

export interface Call {
  name: 'backup' | 'prune' | 'restore' | 'undo' | 'verify' | 'inspect' | 'listSnapshots' | 'exportSessions'
  options: Record<string, unknown>
}

export interface Conditions extends DiskConditions {
  now: number
  /** Seeds the ids that the job makes up. */
  seed: string
}

export interface Outcome {
  /** Absent if the job failed or was killed. An export also has the bytes of its `archive`. */
  result?
  error?: { code: string; message: string }
  struck?: string
  filesRead: Set<string>
}

let now = 0

const MadeUpDate = new Proxy(Date, {
  get: (target, key) => (key === 'now' ? () => now++ : target[key]),
  construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now++]),
})

/** Returns what puts the real clock and real chance back. */
function makeUpClockAndChance(conditions: Conditions) {
  const real = { Date, random: Math.random, randomUUID: crypto.randomUUID }
  const random = new Random(conditions.seed)
  now = conditions.now
  globalThis.Date = MadeUpDate
  Math.random = () => random.next()
  crypto.randomUUID = () => random.uuid()
  return () => {
    globalThis.Date = real.Date
    Math.random = real.random
    crypto.randomUUID = real.randomUUID
  }
}

async function exportToMemory(options) {
  const chunks: Buffer[] = []
  const output = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(Buffer.from(chunk))
      done()
    },
  })
  const result = await library.exportSessions({ ...options, output })
  return { ...result, archive: Buffer.concat(chunks) }
}

/** `wait` blocks while the job is paused, and returns the conditions under which it goes on. */
export async function runJob({ name, options }: Call, conditions: Conditions, wait?: () => Conditions) {
  const disk = new Disk(conditions, () => {
    const next = wait()
    now = next.now
    disk.changeConditions(next)
  })
  const outcome: Outcome = { filesRead: disk.filesRead }
  const putBack = makeUpClockAndChance(conditions)
  useDisk(disk)
  try {
    outcome.result = await (name === 'exportSessions' ? exportToMemory : library[name])(options)
  } catch (error) {
    const isExpected = error instanceof library.PackError && error.code !== 'internal'
    outcome.error = isExpected
      ? { code: error.code, message: error.message }
      : { code: 'bug', message: error.cause?.stack ?? error.stack }
  } finally {
    useDisk(undefined)
    putBack()
  }

  outcome.struck = disk.struck
  if (disk.struck && disk.conditions.fault?.kind === 'kill') {
    outcome.result = undefined
    outcome.error = { code: 'killed', message: 'The job was killed.' }
  }
  return outcome
}
