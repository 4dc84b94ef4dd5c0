// A message is plain data: it can be stored, or cross a thread, and is put into words only where it is shown.
import type { Merged, NamesIn } from './catalogue.js'
import type { english } from './en/index.js'

type English = Merged<typeof english>

export type Code = keyof English

export interface Message {
  /** A `Code`, unless a later version stored it. */
  code: string
  values?: Record<string, Value>
}

/** A string is shown as it is: a path, a title, another program's words, or the English that 0.1.0 stored. */
export type Text = Message | string

/** An array is shown as a list. */
export type Value = Text | number | readonly (Text | number)[]

export type ValuesOf<Of extends Code> = [NamesIn<English[Of]>] extends [never]
  ? []
  : [values: Record<NamesIn<English[Of]>, Value>]

export function msg<Of extends Code>(code: Of, ...[values]: ValuesOf<Of>): Message {
  return values ? { code, values } : { code }
}

/** Whole sentences, one after the other. */
export function sentences(...parts: (Text | false | undefined)[]): Text {
  return msg('common.sentences', { sentences: parts.flatMap((part) => part || []) })
}

export function hasMessageCode(text: Text, ...codes: Code[]): boolean {
  return typeof text !== 'string' && codes.some((code) => code === text.code)
}
