// The snapshot file; docs/format.md describes it.
import * as z from 'zod/mini'
import { factsSchema } from '../dsh/facts.js'
import { naturalSchema } from '../dsh/header.js'
import { makeFrame } from '../frames/encode.js'
import { zstd } from '../frames/native.js'
import { frameEnds, FrameScanner, MAX_BLOCK_BYTES } from '../frames/scanner.js'
import { catalogSchema, contradictionIn, filesOf } from '../source/catalog.js'
import { Checksum, checksumSchema } from '../system/checksum.js'
import { sum } from '../system/collections.js'
import { jsonBytes, type Parsed, parseJson } from '../system/json.js'
import { isSealed, SEAL_BYTES, sealOf } from './seal.js'

/** Enough for some 300,000 sessions. */
const MAX_SNAPSHOT_BYTES = 500e6
export const MAX_SUMMARY_BYTES = 8192

/** Pack, offset, length, checksum. */
const rangeSchema = z.tuple([z.string().check(z.regex(/^[\w-]+$/)), naturalSchema, naturalSchema, checksumSchema])
export type Range = z.infer<typeof rangeSchema>

const contentSchema = z.object({ file: z.string(), ranges: z.array(rangeSchema), facts: z.optional(factsSchema) })
export type Content = z.infer<typeof contentSchema>

/** A log that the source no longer holds in full, and the last snapshot that does. */
const lossSchema = z.object({
  session: z.string(),
  version: naturalSchema,
  kind: z.enum(['damaged', 'shortened', 'gone']),
  snapshot: z.string(),
  lastSeq: z.int(),
})
export type Loss = z.infer<typeof lossSchema>

const summarySchema = z.object({ root: z.string(), sessions: naturalSchema, size: naturalSchema, added: naturalSchema })
export type Summary = z.infer<typeof summarySchema>

const bodySchema = z.object({ catalog: catalogSchema, contents: z.array(contentSchema), losses: z.array(lossSchema) })
export type Snapshot = z.infer<typeof bodySchema> & { summary: Summary }

export function lengthOf(ranges: Range[]): number {
  return sum(ranges, ([, , length]) => length)
}

export function rangesOf({ contents }: Pick<Snapshot, 'contents'>): Range[] {
  return contents.flatMap(({ ranges }) => ranges)
}

export function contentsByFile({ contents }: Pick<Snapshot, 'contents'>): Map<string, Content> {
  return new Map(contents.map((content) => [content.file, content]))
}

export async function encodeSnapshot({ summary, ...body }: Snapshot): Promise<Buffer> {
  const frames = Buffer.concat([await makeFrame(jsonBytes(summary)), await makeFrame(jsonBytes(body))])
  return Buffer.concat([frames, sealOf(new Checksum().update(frames))])
}

async function decodeFrame<Schema extends z.ZodMiniType>(
  schema: Schema,
  frame: Buffer,
): Promise<Parsed<z.infer<Schema>>> {
  let blocks = 0
  new FrameScanner({ onBlock: () => blocks++ }).push(frame)
  if (blocks * MAX_BLOCK_BYTES > MAX_SNAPSHOT_BYTES) return { fault: 'it is over the limit of 500 MB' }
  const text = await zstd.decompress(frame).catch(() => undefined)
  return text ? parseJson(schema, text) : { fault: 'it does not decode' }
}

/** The summary is a frame of its own, so that listing snapshots reads only the start of each. */
export function decodeSummary(start: Buffer): Promise<Parsed<Summary>> {
  return decodeFrame(summarySchema, start.subarray(0, frameEnds(start)[0] ?? 0))
}

export async function decodeSnapshot(bytes: Buffer): Promise<Parsed<Snapshot>> {
  if (!(await isSealed([bytes], bytes.length))) return { fault: 'it fails its checksum' }
  const summary = await decodeSummary(bytes)
  if (!summary.value) return summary
  const { value: body, fault } = await decodeFrame(bodySchema, bytes.subarray(frameEnds(bytes)[0], -SEAL_BYTES))
  if (!body) return { fault }

  const contents = contentsByFile(body)
  const unmatched = filesOf(body.catalog).find((entry) => {
    const content = contents.get(entry.file)
    return !content || lengthOf(content.ranges) !== entry.size || ('header' in entry && !content.facts)
  })
  const contradiction = unmatched ? `its ranges do not make up ${unmatched.file}` : contradictionIn(body.catalog)
  return contradiction ? { fault: contradiction } : { value: { ...body, summary: summary.value } }
}
