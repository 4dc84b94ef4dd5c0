// Tells from a line's bytes that it cannot hold a text, in any letter case and however JSON spells it.
import type { EventLine } from '../../dsh/log/events.js'
import { unique } from '../../system/collections.js'

/** Characters that JSON has short escapes for, and that which stands for bytes that are no UTF-8. */
const HAS_OTHER_SPELLINGS = /["\\/\p{Cc}\p{Cs}\ufffd]/u
/** More would hardly rule out more lines. */
const MAX_ANCHOR_LENGTH = 24

function everyBasicCharacter(): string {
  const units = new Uint16Array(0x10000)
  for (let unit = 0; unit < units.length; unit++) units[unit] = unit
  return Buffer.from(units.buffer).toString('utf16le')
}

/** Those that a search takes for the same letter. They can be more than two: k, K and the Kelvin sign. */
function casesOf(character: string, characters: string): string[] {
  const candidates = characters + character.toLowerCase() + character.toUpperCase()
  return unique([character, ...(candidates.match(new RegExp(RegExp.escape(character), 'giu')) ?? [])])
}

function bytePattern(character: string): string {
  return Buffer.from(character).toString('hex').replace(/../g, '\\x$&')
}

function hexOfFirstUnit(character: string): string {
  return character.charCodeAt(0).toString(16).padStart(4, '0')
}

/** Undefined if the text has no part by which lines could be ruled out. */
export function lineFilterFor(text: string): ((line: EventLine) => boolean) | undefined {
  const [longestRun] = text.split(HAS_OTHER_SPELLINGS).sort((a, b) => b.length - a.length)
  if (!longestRun) return undefined
  const characters = everyBasicCharacter()
  const anchor = [...longestRun].slice(0, MAX_ANCHOR_LENGTH).map((character) => casesOf(character, characters))

  // A pattern skips ahead only if its alternatives are of one length, so the rare case of another is looked for apart.
  const isUsual = (character: string, cases: string[]): boolean =>
    Buffer.byteLength(character) === Buffer.byteLength(cases[0] ?? '')
  const usualCases = anchor.map((cases) => cases.filter((each) => isUsual(each, cases)))
  const usual = new RegExp(usualCases.map((cases) => `(?:${cases.map(bytePattern).join('|')})`).join(''))
  const rareCases = unique(anchor.flatMap((cases) => cases.filter((each) => !isUsual(each, cases))))
  const rare = rareCases.map((character) => Buffer.from(character).toString('latin1'))
  const escaped = new RegExp(String.raw`\\u(?:${unique(anchor.flat().map(hexOfFirstUnit)).join('|')})`, 'i')

  return ({ bytes, start, end }) => {
    const line = bytes.toString('latin1', start, end)
    return usual.test(line) || escaped.test(line) || rare.some((spelling) => line.includes(spelling))
  }
}
