import { inRoot } from '../dsh/layout.js'
import type { Header } from '../dsh/log/header.js'
import { msg, type Text } from '../messages/message.js'
import type { Chunks } from '../system/chunks.js'
import { type FileStats, statOf } from '../system/read.js'

export const CHANGE_KINDS = ['restore', 'sync', 'move', 'remove', 'repair', 'undo'] as const

/** Writes, replaces or removes one file of the root. */
export interface Step {
  path: string
  /** The stamp of the file that the step expects to find there; absent if it expects none. */
  before?: string
  /** Absent to remove the file. A log's chunks may be transient. */
  content?: () => Chunks
  /** Roughly, for progress. */
  size?: number
  /** Of a log that is written, so that the result can be checked before anything is. */
  header?: Header
  mode?: number
}

/** Steps that belong together, such as the generations of one session. Its removals come first. */
export interface Group {
  session?: string
  steps: Step[]
  /** What it replaces may hold turns that exist nowhere else, so it is never aged out of the history. */
  irreplaceable?: boolean
}

export function nameOfKind(kind: Plan['kind']): Text {
  return msg(`changes.kind-${kind}`)
}

export interface Plan {
  kind: (typeof CHANGE_KINDS)[number]
  /** One line for the history. */
  summary: Text
  groups: Group[]
  /** Project folders to make. */
  folders?: string[]
  /** The history entry that this takes back. */
  undoes?: number
  /** The arguments of a `restore` that brings back all that this removes. The history then keeps none of it. */
  restoreWith?: string[]
  /** A last check, after everything is staged and before anything is visible. */
  confirm?: () => Promise<void>
}

/** Unlike a fingerprint, a stamp survives a rename, a hard link, and a copy that keeps the time. */
export function stampOf({ size, mtimeMs }: FileStats): string {
  return `${size}:${Math.round(mtimeMs)}`
}

/** 0 for no file. */
export function sizeInStamp(stamp = '0'): number {
  return parseInt(stamp, 10)
}

export function stampAt(root: string, path: string): string | undefined {
  const stats = statOf(inRoot(root, path))
  return stats && stampOf(stats)
}

/** Sets a file to these bytes, or removes it, whatever it holds now. */
export function setFile(root: string, path: string, bytes: Buffer | undefined): Step {
  return { path, before: stampAt(root, path), content: bytes && (() => [bytes]), size: bytes?.length }
}
