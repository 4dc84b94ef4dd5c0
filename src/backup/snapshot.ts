// The snapshot file; docs/format.md describes it.
import * as z from 'zod/mini'
import { factsSchema } from '../dsh/facts-schema.js'
import { naturalSchema } from '../dsh/header.js'
import { makeFrame } from '../frames/encode.js'
import { frameEnds, FrameScanner, MAX_BLOCK_BYTES } from '../frames/scanner.js'
import { decodeAlone } from '../frames/shared-calls.js'
import { filesOf } from '../source/catalog.js'
import { catalogSchema, contradictionIn } from '../source/catalog-schema.js'
import { Checksum } from '../system/checksum.js'
import { flatten, keyBy, sum } from '../system/collections.js'
import { mapConcurrently } from '../system/concurrency.js'
import { noteAllocation } from '../system/garbage.js'
import { checksumSchema, jsonBytes, type Parsed, parseJson } from '../system/json.js'
import { type Extent, extentSchema, extentsOf, packSchema } from './extents.js'
import { isSealed, sealOf } from './seal.js'

/** Each line is a frame of its own, so that neither writing nor reading holds the whole text. */
const RECORDS_PER_LINE = 100
const MAX_LINE_BYTES = 256e6
export const MAX_SUMMARY_BYTES = 8192

/** Pack, offset, length, checksum. */
const rangeSchema = z.tuple([packSchema, naturalSchema, naturalSchema, checksumSchema])
export type Range = z.infer<typeof rangeSchema>

const contentSchema = z.object({ file: z.string(), ranges: z.array(rangeSchema), facts: z.optional(factsSchema) })
export type Content = z.infer<typeof contentSchema>

/** A log that the source no longer holds in full, and the last snapshot that does. */
const lossSchema = z.object({
  session: z.string(),
  /** Set for a subagent. */
  parent: z.optional(z.string()),
  /** Absent for a file that was kept as bytes. */
  version: z.optional(naturalSchema),
  kind: z.enum(['damaged', 'shortened', 'gone']),
  snapshot: z.string(),
  lastSeq: z.int(),
})
export type Loss = z.infer<typeof lossSchema>

const summarySchema = z.object({ root: z.string(), sessions: naturalSchema, size: naturalSchema, added: naturalSchema })
export type Summary = z.infer<typeof summarySchema>

const headSchema = z.object({ catalog: catalogSchema, losses: z.array(lossSchema) })
const usageSchema = z.object({ extents: z.optional(z.array(extentSchema)) })
const recordsSchema = z.object({ sessions: catalogSchema.shape.sessions, contents: z.array(contentSchema) })
export type Snapshot = z.infer<typeof headSchema> & { summary: Summary; contents: Content[] }

export function logKey(id: string, version: number | undefined): string {
  return `${version}/${id}`
}

export function lengthOf(ranges: (Range | Extent)[]): number {
  return sum(ranges, (range) => range[2])
}

export function rangesOf({ contents }: Pick<Snapshot, 'contents'>): Range[] {
  return flatten(contents, ({ ranges }) => ranges)
}

export function contentsByFile({ contents }: Pick<Snapshot, 'contents'>): Map<string, Content> {
  return keyBy(contents, ({ file }) => file)
}

export async function encodeSnapshot({ summary, catalog, contents, losses }: Snapshot): Promise<Buffer> {
  const extents = extentsOf(rangesOf({ contents }))
  const lines: object[] = [summary, { catalog: { ...catalog, sessions: [] }, losses, extents }]
  for (let at = 0; at < Math.max(catalog.sessions.length, contents.length); at += RECORDS_PER_LINE)
    lines.push({
      sessions: catalog.sessions.slice(at, at + RECORDS_PER_LINE),
      contents: contents.slice(at, at + RECORDS_PER_LINE),
    })
  const frames = Buffer.concat(await mapConcurrently(lines, 2, (line) => makeFrame(jsonBytes(line))))
  return Buffer.concat([frames, sealOf(new Checksum().update(frames))])
}

async function decodeFrame<Schema extends z.ZodMiniType>(
  schema: Schema,
  frame: Buffer,
): Promise<Parsed<z.infer<Schema>>> {
  const scanner = new FrameScanner()
  scanner.push(frame)
  if (scanner.blocks * MAX_BLOCK_BYTES > MAX_LINE_BYTES) return { fault: 'a line is over the limit of 256 MB' }
  const text = await decodeAlone(frame)
  noteAllocation(text?.length ?? 0)
  return text ? parseJson(schema, text) : { fault: 'it does not decode' }
}

/** The summary is a frame of its own, so that listing snapshots reads only the start of each. */
export function decodeSummary(start: Buffer): Promise<Parsed<Summary>> {
  return decodeFrame(summarySchema, start.subarray(0, frameEnds(start)[0] ?? 0))
}

interface Frames {
  summary: Buffer
  head: Buffer
  records: Buffer[]
}

async function framesOf(bytes: Buffer): Promise<Parsed<Frames>> {
  if (!(await isSealed([bytes], bytes.length))) return { fault: 'it fails its checksum' }
  const frames = frameEnds(bytes).map((end, at, ends) => bytes.subarray(ends[at - 1], end))
  const [summary = Buffer.alloc(0), head = Buffer.alloc(0), ...records] = frames
  return { value: { summary, head, records } }
}

/** The whole file is held to its checksum, but its records are decoded only if it does not list its extents. */
export async function decodeExtents(bytes: Buffer): Promise<Parsed<Extent[]>> {
  const frames = await framesOf(bytes)
  if (!frames.value) return frames
  const listed = (await decodeFrame(usageSchema, frames.value.head)).value?.extents
  if (listed) return { value: listed }
  const { value, fault } = await snapshotIn(frames.value)
  return value ? { value: extentsOf(rangesOf(value)) } : { fault }
}

export async function decodeSnapshot(bytes: Buffer): Promise<Parsed<Snapshot>> {
  const frames = await framesOf(bytes)
  return frames.value ? snapshotIn(frames.value) : frames
}

async function snapshotIn(frames: Frames): Promise<Parsed<Snapshot>> {
  const [summary, head] = await Promise.all([
    decodeFrame(summarySchema, frames.summary),
    decodeFrame(headSchema, frames.head),
  ])
  const parts = await mapConcurrently(frames.records, 2, (frame) => decodeFrame(recordsSchema, frame))
  const fault = [summary, head, ...parts].find((part) => part.fault)?.fault
  if (fault !== undefined) return { fault }
  const { catalog, losses } = head.value!
  const records = parts.map(({ value }) => value!)
  const body = {
    catalog: { ...catalog, sessions: flatten(records, ({ sessions }) => sessions) },
    contents: flatten(records, ({ contents }) => contents),
    losses,
  }

  const contents = contentsByFile(body)
  const unmatched = filesOf(body.catalog).find((entry) => {
    const content = contents.get(entry.file)
    return !content || lengthOf(content.ranges) !== entry.size || ('header' in entry && !content.facts)
  })
  const contradiction = unmatched ? `its ranges do not make up ${unmatched.file}` : contradictionIn(body.catalog)
  return contradiction ? { fault: contradiction } : { value: { ...body, summary: summary.value! } }
}
