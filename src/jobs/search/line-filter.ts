// Tells from a line's bytes that it cannot hold a text, in any letter case and however JSON spells it.
import type { EventLine } from '../../dsh/log/events.js'
import { unique } from '../../system/collections.js'
import { BytePattern } from './byte-pattern.js'

/** Characters that JSON has short escapes for, and that which stands for bytes that are no UTF-8. */
const HAS_OTHER_SPELLINGS = /["\\/\p{Cc}\p{Cs}\ufffd]/u
/** More would hardly rule out more lines. */
const MAX_ANCHOR_LENGTH = 24
const ESCAPE = Buffer.from('\\u')

/** For a pattern with the flag `u`. */
export function literalPattern(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&')
}

function everyBasicCharacter(): string {
  const units = new Uint16Array(0x10000)
  for (let unit = 0; unit < units.length; unit++) units[unit] = unit
  return Buffer.from(units.buffer).toString('utf16le')
}

/** Those that a search takes for the same letter. They can be more than two: k, K and the Kelvin sign. */
function casesOf(character: string, characters: string): string[] {
  const candidates = characters + character.toLowerCase() + character.toUpperCase()
  return unique([character, ...(candidates.match(new RegExp(literalPattern(character), 'giu')) ?? [])])
}

function hasEscapeOf(units: Set<number>, line: Buffer): boolean {
  for (let at = line.indexOf(ESCAPE); at >= 0; at = line.indexOf(ESCAPE, at + 1)) {
    const digits = at + ESCAPE.length
    if (units.has(parseInt(line.toString('latin1', digits, digits + 4), 16))) return true
  }
  return false
}

/** Undefined if the text has no part by which lines could be ruled out. */
export function lineFilterFor(text: string): ((line: EventLine) => boolean) | undefined {
  const [longestRun] = text.split(HAS_OTHER_SPELLINGS).sort((a, b) => b.length - a.length)
  if (!longestRun) return undefined
  const characters = everyBasicCharacter()
  const places: number[][] = []
  /** Cases of another length in UTF-8, which do not fit the places. Any line that has one is parsed. */
  const misfits = new Set<string>()
  const units = new Set<number>()
  for (const character of [...longestRun].slice(0, MAX_ANCHOR_LENGTH)) {
    const own = [...Buffer.from(character)].map((byte) => [byte])
    for (const other of casesOf(character, characters)) {
      const bytes = Buffer.from(other)
      units.add(other.charCodeAt(0))
      if (bytes.length === own.length) for (const [at, byte] of bytes.entries()) own[at]?.push(byte)
      else misfits.add(other)
    }
    places.push(...own)
  }

  const pattern = new BytePattern(places)
  const misfitBytes = [...misfits].map((character) => Buffer.from(character))
  return ({ bytes, start, end }) => {
    const line = bytes.subarray(start, end)
    return pattern.isIn(line) || hasEscapeOf(units, line) || misfitBytes.some((misfit) => line.includes(misfit))
  }
}
