// What a machine tells the others beside its sessions. It lies in the root, and every snapshot carries it.
// docs/format.md describes it.
import { gunzipSync, gzipSync } from 'node:zlib'
import * as z from 'zod/mini'
import { type Removal, removalSchema } from '../../changes/removals.js'
import { naturalSchema } from '../../dsh/log/header.js'
import type { Mark } from '../../dsh/storage/registry.js'
import { attempt } from '../../system/errors.js'
import { jsonBytes, parseJson } from '../../system/json.js'

const MAX_TEXT_BYTES = 256 * 1024 * 1024

/** A change counts one up from the version that its machine had seen, so no clock decides which is newer. */
export interface Versioned<Value> {
  version: number
  value: Value
}

export interface Ledger {
  /** By session. */
  marks: Map<string, Versioned<Mark | null>>
  /** By this machine's id of the workspace. Version 0 is a name that nobody chose. */
  names: Map<string, Versioned<string>>
  /** By session: each copy that was removed, or none if the session has come back. */
  removals: Map<string, Versioned<Removal[]>>
  /** The git remote of each workspace that has one, by its path. */
  remotes: Map<string, string>
}

function entriesOf<Value>(value: z.ZodMiniType<Value>): z.ZodMiniType<[string, Versioned<Value>][]> {
  return z.array(z.tuple([z.string(), z.object({ version: naturalSchema, value })]))
}

const ledgerSchema = z.object({
  version: z.literal(1),
  marks: entriesOf(z.nullable(z.enum(['archived', 'pinned']))),
  names: entriesOf(z.string()),
  removals: entriesOf(z.array(removalSchema)),
  remotes: z.array(z.tuple([z.string(), z.string()])),
})

export function emptyLedger(): Ledger {
  return { marks: new Map(), names: new Map(), removals: new Map(), remotes: new Map() }
}

export function changedTo<Value>(value: Value, earlier: Versioned<unknown> | undefined): Versioned<Value> {
  return { version: Math.min(Number.MAX_SAFE_INTEGER, (earlier?.version ?? 0) + 1), value }
}

/** Undefined if the bytes are damaged, or of a later dsh-pack. */
export function parseLedger(bytes: Buffer): Ledger | undefined {
  const stored = attempt(() => parseJson(ledgerSchema, gunzipSync(bytes, { maxOutputLength: MAX_TEXT_BYTES })).value)
  if (!stored) return undefined
  const { marks, names, removals, remotes } = stored
  return { marks: new Map(marks), names: new Map(names), removals: new Map(removals), remotes: new Map(remotes) }
}

export function ledgerBytes({ marks, names, removals, remotes }: Ledger): Buffer {
  const sorted = <Value>(map: Map<string, Value>): [string, Value][] => [...map].sort(([a], [b]) => (a < b ? -1 : 1))
  const lists = { marks: sorted(marks), names: sorted(names), removals: sorted(removals), remotes: sorted(remotes) }
  return gzipSync(jsonBytes({ version: 1, ...lists }))
}
