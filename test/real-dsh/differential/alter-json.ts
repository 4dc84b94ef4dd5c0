// Small changes to a JSON value, as a plugin, a script or a converter might make them.
import type { Random } from '../../model/random.js'

const OTHER_VALUES = [null, 7, 'seven', true, [], {}]

const isContainer = (value) => typeof value === 'object' && value !== null
const kindOf = (value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value)

/** Walks down from the top, so that a large member is no likelier than a small one. */
function pickMember(random: Random, top) {
  const path: string[] = []
  let holder = top
  for (;;) {
    const keys = Object.keys(holder)
    const inner = keys.filter((key) => isContainer(holder[key]) && Object.keys(holder[key]).length > 0)
    if (inner.length === 0 || random.chance(0.25)) return { holder, path, key: random.pick(keys) }
    path.push(random.pick(inner))
    holder = holder[path.at(-1)]
  }
}

/** Drops, adds or retypes one key, in place, and says which. */
export function alterKey(random: Random, top) {
  const { holder, path, key } = pickMember(random, top)
  const how = random.pick(Array.isArray(holder) ? ['drop', 'retype'] : ['drop', 'add', 'retype'])
  if (how === 'add') {
    holder.extra = random.pick(OTHER_VALUES)
    return `add ${[...path, 'extra'].join('.')}`
  }
  const where = [...path, key].join('.')
  if (how === 'retype') {
    holder[key] = random.pick(OTHER_VALUES.filter((value) => kindOf(value) !== kindOf(holder[key])))
    return `retype ${where} to ${kindOf(holder[key])}`
  }
  if (Array.isArray(holder)) holder.splice(Number(key), 1)
  else delete holder[key]
  return `drop ${where}`
}

const reversed = (_, value) =>
  kindOf(value) === 'object' ? Object.fromEntries(Object.entries(value).toReversed()) : value
const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`

/** Other texts of the same value. */
export const SPELLINGS = {
  spaces: (value) => JSON.stringify(value, null, 1).replace(/\n */g, ' '),
  'reversed keys': (value) => JSON.stringify(value, reversed),
  escapes: (value) => JSON.stringify(value).replace(/[/\u0080-\uffff]/g, escaped),
  fractions: (value) => JSON.stringify(value).replace(/("(?:seq|time|turn|createdAt)":\d+)/g, '$1.0'),
  CRLF: (value) => `${JSON.stringify(value)}\r`,
}
