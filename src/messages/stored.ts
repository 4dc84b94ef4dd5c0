import * as z from 'zod/mini'
import type { Text } from './message.js'

/** Deeper than any message of ours nests. */
const MAX_DEPTH = 16

function isText(value: unknown, depth: number): boolean {
  if (typeof value === 'string') return true
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return false
  const { code, values = {} } = value as Record<string, unknown>
  if (typeof code !== 'string' || typeof values !== 'object' || values === null) return false
  return Object.values(values)
    .flat()
    .every((item) => typeof item === 'number' || isText(item, depth + 1))
}

/** A text in a file of ours: a message, or the English that 0.1.0 stored. */
export const storedText = z.custom<Text>((value) => isText(value, 0))
