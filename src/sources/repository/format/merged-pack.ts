// A pack that pruning made of the ranges of others. Its table says which they are, so no snapshot has to change.
import * as z from 'zod/mini'
import { naturalSchema } from '../../../dsh/log/header.js'
import { Checksum } from '../../../system/checksum.js'
import type { Chunks } from '../../../system/chunks.js'
import { inBatches } from '../../../system/collections.js'
import { damagedFile, type Read } from './fault.js'
import { decodeLines, encodeLines, framesIn } from './lines.js'
import { newMergedPackName } from './names.js'
import type { Origin } from './origin.js'
import { keyOf, packSchema, type Range } from './range.js'
import { SEAL_BYTES, sealed, sealOf } from './seal.js'

const RANGES_PER_LINE = 2000

const tableLineSchema = z.array(z.tuple([packSchema, naturalSchema, naturalSchema]))

/** The offset of each range in the merged pack, by its key. */
export type Table = Map<string, number>

/** The table stands at both ends, so that one bad sector does not cost the whole pack. Returns the pack's name. */
export async function writeMergedPack(
  origin: Origin,
  ranges: Range[],
  read: (range: Range) => Chunks,
): Promise<string> {
  const entries = ranges.map(([pack, offset, length]) => [pack, offset, length])
  const table = sealed(await encodeLines(inBatches(entries, RANGES_PER_LINE)))
  const name = newMergedPackName(table.length)
  const file = await origin.create(name)
  const checksum = new Checksum()
  const write = (chunk: Buffer): void => {
    checksum.update(chunk)
    file.write(chunk)
  }
  try {
    write(table)
    for (const range of ranges) for await (const chunk of read(range)) write(chunk)
    write(table)
    file.write(sealOf(checksum))
    await file.finish()
  } catch (error) {
    await file.discard()
    throw error
  }
  return name
}

export async function readTable(origin: Origin, name: string, tableBytes: number): Promise<Read<Table>> {
  const lastStart = (origin.files.get(name) ?? 0) - SEAL_BYTES - tableBytes
  let copy = await origin.readSealed(name, 'cache', { offset: 0, length: tableBytes })
  if (copy.fault && lastStart > 0)
    copy = await origin.readSealed(name, 'store', { offset: lastStart, length: tableBytes })
  if (copy.fault) return copy
  const lines = await decodeLines(tableLineSchema, framesIn(copy.value))
  if (!lines.value) return { fault: damagedFile(name, lines.fault) }

  const table: Table = new Map()
  let offset = tableBytes
  for (const entry of lines.value.flat()) {
    const [, , length] = entry
    table.set(keyOf(entry), offset)
    offset += length
  }
  return { value: table }
}
