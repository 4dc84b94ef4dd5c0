import * as z from 'zod/mini'
import { msg, type Text } from '../messages/message.js'
import { memoize } from './collections.js'
import { messageOf } from './errors.js'

export type Parsed<Value> = { value: Value; fault?: undefined } | { value?: undefined; fault: Text }

export const checksumSchema = z.string().check(z.regex(/^[0-9a-f]{16}$/))

/** A compiled schema checks ten times as fast. */
const compiled = memoize((schema: z.ZodMiniType) => z.compile(schema))

export const utf8 = new TextDecoder('utf-8', { fatal: true })

export function fits(schema: z.ZodMiniType, value: unknown): boolean {
  return z.validate(compiled(schema), value)
}

/** Checks a value and returns it untouched, so that unknown keys and their order are kept. */
export function validate<Schema extends z.ZodMiniType>(schema: Schema, value: unknown): Parsed<z.infer<Schema>> {
  const issue = fits(schema, value) ? undefined : schema.safeParse(value).error?.issues[0]
  if (!issue) return { value: value as z.infer<Schema> }
  const where = issue.path.join('.') || msg('system.top-level')
  if (issue.code === 'invalid_type') return { fault: msg('system.wrong-type', { where, type: issue.expected }) }
  return { fault: msg('system.not-valid', { where }) }
}

export function parseJson<Schema extends z.ZodMiniType>(schema: Schema, bytes: Uint8Array): Parsed<z.infer<Schema>> {
  let value: unknown
  try {
    value = JSON.parse(utf8.decode(bytes))
  } catch (error) {
    return { fault: msg('system.not-json', { reason: messageOf(error) }) }
  }
  return validate(schema, value)
}

export function jsonBytes(value: unknown, indent = 0): Buffer {
  return Buffer.from(`${JSON.stringify(value, null, indent)}\n`)
}

/** Whether two values would be the same once stored, but for the order of keys. Parts that they share cost nothing. */
export function isSameJson(left: unknown, right: unknown): boolean {
  if (left === right) return true
  if (!isContainer(left) || !isContainer(right) || Array.isArray(left) !== Array.isArray(right)) return false
  for (const key in left) if (!isSameJson(left[key], right[key])) return false
  for (const key in right) if (!Object.hasOwn(left, key) && right[key] !== undefined) return false
  return true
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}

/** A member of a parsed value of any shape. */
export function field(value: unknown, key: PropertyKey): unknown {
  return (value as Record<PropertyKey, unknown> | null | undefined)?.[key]
}

/** The value if it is an array, and else an empty one. */
export function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}
