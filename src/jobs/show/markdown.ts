// A conversation as Markdown. Nothing in a log can act on a terminal, load an address, or reach beyond its own message.
import type { Env } from 'markdown-it'
import type { Entry } from '../../session/transcript/entry.js'
import { harmless, harmlessLines } from '../../system/harmless.js'
import type { Job } from '../../system/job.js'
import type { Section } from './conversation.js'
import { argumentsText, attachmentLabel, detailsOf, headingOf, labelOf } from './labels.js'

/** HTML, an image, a link that runs code or a link's definition, unless it stands in code. Only a parser can tell that. */
const MAY_ACT = /<[a-z/!?]|!\[|\]\(\s*(?!https?:)|\]:/i
const ACTING_TEXT = /!\[|\]\(/
const ACTING_TOKENS = new Set(['html_block', 'html_inline', 'image'])
/** The parser skips what is nested a hundred levels deep, and another reader does not. */
const MAX_NESTING = 50

function inline(text: string): string {
  return harmless(text).replace(/[\\`*[\]<>&#~|$]|(?<![a-z0-9])_|_(?![a-z0-9])/gi, '\\$&')
}

function fenced(text: string): string {
  let longestRun = 2
  for (const [run] of text.matchAll(/`{3,}/g)) longestRun = Math.max(longestRun, run.length)
  const fence = '`'.repeat(longestRun + 1)
  return `${fence}text\n${text}\n${fence}`
}

let findsAction: ((markdown: string) => boolean) | undefined

async function loadParser(): Promise<(markdown: string) => boolean> {
  const { default: MarkdownIt } = await import('markdown-it')
  const parser = new MarkdownIt({ html: true })
  return (markdown) => {
    const found: Env = {}
    const tokens = parser.parse(markdown, found).flatMap((token) => token.children ?? token)
    if (found.references || tokens.some(({ level }) => level > MAX_NESTING)) return true
    return tokens.some(({ type, content }) => ACTING_TOKENS.has(type) || (type === 'text' && ACTING_TEXT.test(content)))
  }
}

/** A quotation ends whatever its text leaves open. Text that would act in it is shown as code. */
async function quoted(text: string): Promise<string> {
  const quotation = `> ${text.replaceAll('\n', '\n> ')}`
  if (!MAY_ACT.test(text)) return quotation
  findsAction ??= await loadParser()
  return findsAction(quotation) ? fenced(text) : quotation
}

async function blocksOf(entry: Entry, job: Job): Promise<string[]> {
  const { kind, parts } = entry
  const label = inline(labelOf(entry, job))
  const blocks = [kind === 'prompt' || kind === 'reply' ? `## ${label}` : `**${label}**`]
  if (entry.arguments?.length) blocks.push(fenced(harmlessLines(argumentsText(entry))))
  for (const part of parts) {
    if (part.type !== 'text') {
      blocks.push(`*${inline(attachmentLabel(part, job))}*`)
      continue
    }
    const text = harmlessLines(part.text).trimEnd()
    blocks.push(kind === 'tool-result' ? fenced(text) : await quoted(text))
  }
  return blocks
}

export async function* markdownOf(sections: Section[], job: Job): AsyncGenerator<string> {
  for (const section of sections) {
    yield `${section.isHead ? '' : '\n'}# ${inline(headingOf(section, job))}\n\n${inline(detailsOf(section))}\n`
    for await (const entries of section.entries) {
      let text = ''
      for (const entry of entries) text += `\n${(await blocksOf(entry, job)).join('\n\n')}\n`
      yield text
    }
  }
}
