// A conversation as one page that runs no script and loads nothing.
import MarkdownIt from 'markdown-it'
import { imageFactsOf } from '../../dsh/events/images.js'
import { type AttachmentPart, type Entry, isWorking, textsOf } from '../../session/transcript/entry.js'
import { attachmentProblem } from '../../sources/problems.js'
import type { Source } from '../../sources/source.js'
import { collect } from '../../system/chunks.js'
import { harmlessLines } from '../../system/harmless.js'
import type { Job } from '../../system/job.js'
import type { Section } from '../show/conversation.js'
import { argumentsText, attachmentLabel, detailsOf, headingOf, labelOf } from '../show/labels.js'
import { STYLE } from './html-style.js'

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
/** DSH takes no image of this size. */
const MAX_IMAGE_BYTES = 32 * 1024 * 1024
const MAX_PREVIEW_LENGTH = 120

/** HTML in a reply stays text, and an image in it becomes a link. */
const markdown = new MarkdownIt({ html: false, breaks: true }).disable('image')
markdown.validateLink = (address) => /^(?:https?|mailto):/i.test(address)

function escaped(text: string): string {
  return markdown.utils.escapeHtml(harmlessLines(text))
}

function textHtml({ kind }: Entry, text: string): string {
  if (kind === 'tool-result') return `<pre>\n${escaped(text.trimEnd())}</pre>`
  const isMarkdown = kind === 'reply' || kind === 'reasoning' || kind === 'summary'
  return isMarkdown ? markdown.render(harmlessLines(text)) : `<div class="plain">${escaped(text.trimEnd())}</div>`
}

function previewOf(entry: Entry): string {
  const text = entry.arguments?.[0]?.text ?? textsOf(entry)[0] ?? ''
  return text
    .slice(0, MAX_PREVIEW_LENGTH)
    .replace(/\p{Cs}/gu, '')
    .replace(/\s+/g, ' ')
}

export class HtmlPage {
  readonly #source: Source
  readonly #job: Job
  /** How many it holds. */
  images = 0

  constructor(source: Source, job: Job) {
    this.#source = source
    this.#job = job
  }

  async *write(sections: Section[], language: string): AsyncGenerator<string> {
    yield `<!doctype html>
<html lang="${escaped(language)}">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(sections[0] ? headingOf(sections[0], this.#job) : '')}</title>
<style>${STYLE}</style>
`
    for (const section of sections) {
      yield `<section>\n<h1>${escaped(headingOf(section, this.#job))}</h1>\n`
      yield `<p class="about">${escaped(detailsOf(section))}</p>\n`
      for await (const entries of section.entries)
        for (const entry of entries) yield await this.#entryHtml(entry, section.session.id)
      yield '</section>\n'
    }
    yield '</html>\n'
  }

  async #entryHtml(entry: Entry, session: string): Promise<string> {
    const label = escaped(labelOf(entry, this.#job))
    let body = entry.arguments?.length ? `<pre>\n${escaped(argumentsText(entry))}</pre>` : ''
    for (const part of entry.parts)
      body += part.type === 'text' ? textHtml(entry, part.text) : await this.#attachmentHtml(part, session)
    if (!isWorking(entry)) return `<article class="${entry.kind}"><p class="label">${label}</p>${body}</article>\n`
    const summary = `<summary><b>${label}</b> ${escaped(previewOf(entry))}</summary>`
    return `<details class="${entry.status ?? entry.kind}">${summary}${body}</details>\n`
  }

  async #attachmentHtml(part: AttachmentPart, session: string): Promise<string> {
    const label = escaped(attachmentLabel(part, this.#job))
    const bytes = part.type === 'image' ? await this.#imageBytes(part, session) : undefined
    const mediaType = bytes && imageFactsOf(bytes)?.mediaType
    if (!bytes || !mediaType) return `<p><em>${label}</em></p>`
    this.images++
    return `<img alt="${label}" src="data:${mediaType};base64,${bytes.toString('base64')}">`
  }

  async #imageBytes({ sha256 }: AttachmentPart, session: string): Promise<Buffer | undefined> {
    const file = await this.#source.attachment({ sha256 })
    if (typeof file !== 'string') return file.size <= MAX_IMAGE_BYTES ? collect(file.read()) : undefined
    this.#job.problems.push(attachmentProblem(session, { sha256 }, file))
    return undefined
  }
}
