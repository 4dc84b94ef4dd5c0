import type { DshForm } from './process-names.js'

/** What a process has open. Only Linux shows it. */
export interface Handles {
  /** The files and folders that it watches. */
  watches: { device: number; inode: bigint }[]
  /** Each `session.lock` that it holds: the path that it opened, and one that leads to the file from here. */
  locks: { path: string; link: string }[]
}

/** A process that may be DSH. */
export interface Candidate {
  pid: number
  command: string
  /** What its name says. `hidden` is a Node whose command line cannot be read. Absent if it only has handles. */
  form?: DshForm | 'hidden'
  /** Each of these is absent where the system does not show it. */
  env?: NodeJS.ProcessEnv
  uid?: number
  handles?: Handles
}
