// A snapshot, as its file describes it and as it is once read. docs/format.md has the layout.
import * as z from 'zod/mini'
import { type Header, naturalSchema } from '../../../dsh/log/header.js'
import { msg, type Text } from '../../../messages/message.js'
import { flatten } from '../../../system/collections.js'
import { checksumSchema } from '../../../system/json.js'
import { type Catalog, catalogSchema, contradictionIn, entriesOf } from '../../catalog/catalog.js'
import type { FileFault } from './fault.js'
import type { SnapshotRef } from './names.js'
import { lengthOf, type Range } from './range.js'
import { type Content, lossSchema, type Records } from './records.js'

/** The first line, which is all that a list of snapshots reads. */
export const summarySchema = z.object({
  root: z.string(),
  sessions: naturalSchema,
  size: naturalSchema,
  added: naturalSchema,
})
export type Summary = z.infer<typeof summarySchema>

/** The second line. Format 1 has only `catalog` and `losses`. */
export const headSchema = z.object({
  catalog: catalogSchema,
  losses: z.optional(z.array(lossSchema)),
  id: z.optional(z.string()),
  /** The layers that its own changes lie on, lowest first. */
  layers: z.optional(z.array(z.object({ id: z.string().check(z.regex(/^[0-9a-f]+$/)), checksum: checksumSchema }))),
  /** The same for as long as one `workspace.json` lives on from snapshot to snapshot. */
  lineage: z.optional(z.string()),
  /** Some logs of the root, or its `workspace.json`, could not be read, so their absence proves nothing. */
  incomplete: z.optional(z.boolean()),
  /** `remove --into` made it, so it may hold the only copy of sessions. No prune removes it. */
  coldStorage: z.optional(z.boolean()),
  /** The set-up that the user has excluded, in case the machine forgets. */
  excluded: z.optional(z.array(z.string())),
  /** Of the aggregate cache, to see whether it has changed. */
  cacheFingerprint: z.optional(z.string()),
})
export type Head = z.infer<typeof headSchema>

export interface Layer {
  id: string
  checksum: string
  size: number
  /** With those of every layer beneath. */
  records: Records
  /** What is wrong with one of its two copies. */
  fault?: FileFault
}

export interface Snapshot {
  ref: SnapshotRef
  summary: Summary
  head: Head
  layers: Layer[]
  records: Records
}

/** It may have been stored again in format 2 since. */
export function wasMadeInFormat1({ head }: Snapshot): boolean {
  return head.lineage === undefined
}

export function catalogOf({ head, records }: Pick<Snapshot, 'head' | 'records'>): Catalog {
  return {
    ...head.catalog,
    workspaces: [...records.workspaces.values()],
    sessions: [...records.sessions.values()],
    strays: records.strays,
    files: [...records.files.values()],
  }
}

export function rangesOf(contents: Iterable<Content>): Range[] {
  return flatten(contents, ({ ranges }) => ranges)
}

/** A log is known by its session rather than its path, which a move changes. */
export function logKey({ header }: { header: Header }): string {
  return `${header.version}/${header.id}`
}

/** How a snapshot contradicts itself, if it does. */
export function contradictionOf(snapshot: Pick<Snapshot, 'head' | 'records'>): Text | undefined {
  const catalog = catalogOf(snapshot)
  const unmatched = entriesOf(catalog).find((entry) => {
    const content = snapshot.records.contents.get(entry.file)
    if (!content || lengthOf(content.ranges) !== entry.size) return true
    return 'header' in entry && !content.facts
  })
  return unmatched ? msg('repository.parts-differ', { file: unmatched.file }) : contradictionIn(catalog)
}
