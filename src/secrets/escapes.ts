// JSON lies inside JSON in a log, and in what tools print. A secret there is spelled with escapes.

const ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g
/** JSON within JSON within a tool's arguments. */
export const MAX_ESCAPE_DEPTH = 3

export interface Span {
  start: number
  end: number
}

/** The text with one level of escapes undone. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string)
}

/** Turns a position in `unescaped(text)` into one in the text. */
export function positionsIn(text: string): (position: number) => number {
  const positions = new Uint32Array(text.length + 1)
  let filled = 0
  let at = 0
  for (const { index, 0: escape } of text.matchAll(ESCAPE)) {
    while (at <= index) positions[filled++] = at++
    at = index + escape.length
  }
  while (at <= text.length) positions[filled++] = at++
  return (position) => positions[position] ?? text.length
}
