import type { Oracle } from '../oracle.js'
import type { Random } from '../random.js'
import type { World } from '../world.js'
import type { PausedJob } from './concurrency.js'

export interface Context {
  world: World
  random: Random
  /** The root that this step is about, its origin and its oracle. */
  root: string
  origin: string
  oracle: Oracle
  paused: PausedJob[]
  /** Whether files may be late, and jobs paused, for more than a day of the clock. */
  unboundedDelays: boolean
  /** Counts an event, so that a test can tell that the runs reach what they are meant to. */
  count(event: string): void
}

/** Says what it did, or returns undefined if the world gave it nothing to do. */
export type Action = (context: Context) => Promise<string | undefined> | string | undefined
