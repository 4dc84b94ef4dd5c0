import type { EventLine } from '../../dsh/log/events.js'
import { msg } from '../../messages/message.js'
import type { Entry } from '../../session/transcript/entry.js'
import { attempt, messageOf, PackError } from '../../system/errors.js'
import { lineFilterFor } from './line-filter.js'

const CONTEXT_BEFORE = 30
const CONTEXT_LENGTH = 100

/** The flag `u` refuses escapes that people are used to, such as `\-`, so a pattern with one goes without it. */
function compile(pattern: string): RegExp {
  try {
    return attempt(() => new RegExp(pattern, 'imu')) ?? new RegExp(pattern, 'im')
  } catch (error) {
    throw new PackError('usage', msg('search.bad-regex', { reason: messageOf(error) }))
  }
}

function contextOf(text: string, at: number): string {
  const lineStart = text.slice(0, at).lastIndexOf('\n') + 1
  const start = Math.max(lineStart, at - CONTEXT_BEFORE)
  const nextBreak = text.indexOf('\n', at + 1)
  const lineEnd = nextBreak < 0 ? text.length : nextBreak
  const end = Math.min(lineEnd, start + CONTEXT_LENGTH)
  const words = text
    .slice(start, end)
    .replace(/\p{Cs}/gu, '')
    .replace(/\s+/g, ' ')
    .trim()
  // A slice would keep the whole message in memory, and a copy does not.
  return Buffer.from(`${start > lineStart ? '…' : ''}${words}${end < lineEnd ? '…' : ''}`).toString()
}

/** What is looked for, in any letter case. */
export class Query {
  readonly mayMatter: ((line: EventLine) => boolean) | undefined
  readonly #pattern: RegExp

  constructor(text: string, isRegex: boolean) {
    if (text.trim() === '') throw new PackError('usage', msg('search.blank'))
    const lines = text.split(/\r?\n/)
    const literal = lines.map((line) => RegExp.escape(line)).join(String.raw`\r?\n`)
    this.#pattern = compile(isRegex ? text : literal)
    this.mayMatter = isRegex ? undefined : lineFilterFor(text)
  }

  /** The words around the entry's first match, on one line. */
  findIn(entry: Entry): string | undefined {
    const texts = entry.parts.map((part) => (part.type === 'text' ? part.text : part.name))
    for (const text of [...texts, ...(entry.arguments ?? []).map(({ text }) => text), entry.tool]) {
      const at = text?.search(this.#pattern) ?? -1
      if (text && at >= 0) return contextOf(text, at)
    }
    return undefined
  }
}
