// Spells out the characters that would act on a terminal.
import { escapeUnit } from './words.js'

/** Controls, and the marks that reorder or break a line. */
const UNSAFE_IN_JSON = /[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g
const UNSAFE = new RegExp(UNSAFE_IN_JSON.source.replace('[', '[\\0-\\x1f'), 'g')
const UNSAFE_IN_LINES = new RegExp(UNSAFE_IN_JSON.source.replace('[', '[\\0-\\x08\\x0b-\\x1f'), 'g')

export function harmless(text: string): string {
  return text.replace(UNSAFE, escapeUnit)
}

/** It keeps tabs and line breaks. */
export function harmlessLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE_IN_LINES, escapeUnit)
}

/** Indented JSON in which no character can act on a terminal. */
export function harmlessJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNSAFE_IN_JSON, escapeUnit)
}
