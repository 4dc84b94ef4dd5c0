// Which parts of the packs are in use, in far fewer entries than there are ranges.
import * as z from 'zod/mini'
import { naturalSchema } from '../dsh/header.js'
import { groupBy } from '../system/collections.js'

export const packSchema = z.string().check(z.regex(/^[\w-]+$/))

/** Pack, offset, length. */
export const extentSchema = z.tuple([packSchema, naturalSchema, naturalSchema])
export type Extent = z.infer<typeof extentSchema>

/** Joins the ranges or extents that touch or overlap. */
export function extentsOf(parts: [...Extent, ...unknown[]][]): Extent[] {
  const extents: Extent[] = []
  for (const [pack, inPack] of groupBy(parts, (part) => part[0])) {
    let last: Extent | undefined
    for (const { 1: offset, 2: length } of inPack.sort((a, b) => a[1] - b[1])) {
      if (last && offset <= last[1] + last[2]) last[2] = Math.max(last[2], offset + length - last[1])
      else extents.push((last = [pack, offset, length]))
    }
  }
  return extents
}
