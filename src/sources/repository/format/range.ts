import * as z from 'zod/mini'
import { naturalSchema } from '../../../dsh/log/header.js'
import { sum } from '../../../system/collections.js'
import { checksumSchema } from '../../../system/json.js'

export const packSchema = z.string().check(z.regex(/^[\w-]+$/))

/** The pack and offset are those that the bytes were first written at. They stay its name when pruning moves it. */
export const rangeSchema = z.tuple([packSchema, naturalSchema, naturalSchema, checksumSchema])
export type Range = [pack: string, offset: number, length: number, checksum: string]

export function keyOf([pack, offset]: [pack: string, offset: number, ...rest: unknown[]]): string {
  return `${pack}@${offset}`
}

export function lengthOf(ranges: Range[]): number {
  return sum(ranges, ([, , length]) => length)
}

export function isSameRange(left: Range, right: Range | undefined): boolean {
  return left[0] === right?.[0] && left[1] === right[1] && hasSameBytes(left, right)
}

export function hasSameBytes(left: Range, right: Range | undefined): boolean {
  return left[2] === right?.[2] && left[3] === right[3]
}
