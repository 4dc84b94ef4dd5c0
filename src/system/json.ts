import * as z from 'zod/mini'
import { compileFn } from 'zod/v4/core'
import { memoize } from './collections.js'
import { attempt, messageOf } from './errors.js'

export type Parsed<Value> = { value: Value; fault?: undefined } | { value?: undefined; fault: string }

export const checksumSchema = z.string().check(z.regex(/^[0-9a-f]{16}$/))

/** A compiled schema is ten times as fast, but compiling one is not worth it for a single value under this size. */
const COMPILE_FROM_BYTES = 30_000
/**
 * `z.compile` would also make a parser, which doubles the cost; the build bundles the zod that this was tested with.
 * Undefined where the host forbids generating code.
 */
const compiled = memoize((schema: z.ZodMiniType) => attempt(() => compileFn(schema, { assertOnly: true })))
const used = new WeakSet<z.ZodMiniType>()

export const utf8 = new TextDecoder('utf-8', { fatal: true })

/** For a schema that is sure to check many values, so that not even the first is checked the slow way. */
export function forMany<Schema extends z.ZodMiniType>(schema: Schema): Schema {
  used.add(schema)
  return schema
}

/** Checks a value and returns it untouched, so that unknown keys and their order are kept. */
export function validate<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  bytes = 0,
): Parsed<z.infer<Schema>> {
  const check = used.has(schema) || bytes >= COMPILE_FROM_BYTES ? compiled(schema) : undefined
  if (!check) used.add(schema)
  const isValid = check ? check(value) !== z.INVALID : z.validate(schema, value)
  const issue = isValid ? undefined : schema.safeParse(value).error?.issues[0]
  if (!issue) return { value: value as z.infer<Schema> }
  const where = issue.path.join('.') || 'its top level'
  return { fault: `${where} is not ${issue.code === 'invalid_type' ? `of type ${issue.expected}` : 'valid'}` }
}

export function parseJson<Schema extends z.ZodMiniType>(schema: Schema, bytes: Uint8Array): Parsed<z.infer<Schema>> {
  let value: unknown
  try {
    value = JSON.parse(utf8.decode(bytes))
  } catch (error) {
    return { fault: `it is not JSON in UTF-8 (${messageOf(error)})` }
  }
  return validate(schema, value, bytes.length)
}

export function jsonBytes(value: unknown, indent = 0): Buffer {
  return Buffer.from(`${JSON.stringify(value, null, indent)}\n`)
}
