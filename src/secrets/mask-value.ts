// Masks every text in a parsed value, and leaves the words that give it its structure.
import type { Masker } from './masker.js'

/** DSH refuses a log in which one of these has another value, and a password may well be "assistant123". */
const KEY_OF_A_TERM =
  /^(?:type|kind|role|form|op|surfaceOp|mode|target|policy|preset|reason|status|outcome|source|blockType|mediaType)$/
const TERM = /^[a-z/_-]+$/
const KEY_OF_A_DIGEST = /^(?:attachmentId|sha256)$/
const DIGEST = /^(?:sha256:)?[0-9a-f]{64}$/
const PLAIN_KEY = /^[a-z]+(?:[A-Z][a-z]+)*$/

function isStructure(key: string, text: string): boolean {
  return (KEY_OF_A_TERM.test(key) && TERM.test(text)) || (KEY_OF_A_DIGEST.test(key) && DIGEST.test(text))
}

/** `holder[key]` is left as it is if `isDone` says so. */
type IsDone = (holder: object, key: string) => boolean

function maskedMember(holder: object, key: string, value: unknown, masker: Masker, isDone: IsDone): unknown {
  if (typeof value !== 'string') return maskedValue(value, masker, isDone)
  return isDone(holder, key) || isStructure(key, value) ? value : masker.mask(value)
}

export function maskedValue<Value>(value: Value, masker: Masker, isDone: IsDone = () => false): Value {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value))
    return value.map((item, at) => maskedMember(value, String(at), item, masker, isDone)) as Value
  const members = Object.entries(value).map(([key, member]) => [
    PLAIN_KEY.test(key) ? key : masker.mask(key),
    maskedMember(value, key, member, masker, isDone),
  ])
  return Object.fromEntries(members) as Value
}
