import { extname } from 'node:path'
import { isImage } from '../../dsh/attachments.js'
import { resolveRoot } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import { Masker } from '../../secrets/masker.js'
import type { Secret } from '../../secrets/secret.js'
import type { Entry, Part } from '../../session/transcript/entry.js'
import type { SessionInfo } from '../../sources/describe.js'
import { PackError } from '../../system/errors.js'
import { type Job, type Report, runJob } from '../../system/job.js'
import { resolveTyped } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { Spool } from '../../system/spool.js'
import { writeArchive } from '../export/export.js'
import { type Output, outputTo } from '../export/output.js'
import {
  type Conversation,
  type ConversationOptions,
  type Section,
  sectionsOf,
  withConversation,
} from '../show/conversation.js'
import { markdownOf } from '../show/markdown.js'
import { sharedFork } from './shared-fork.js'

type Format = 'markdown' | 'html' | 'archive'

const FORMATS = new Map<string, Format>([
  ['.md', 'markdown'],
  ['.markdown', 'markdown'],
  ['.html', 'html'],
  ['.htm', 'html'],
  ['.dshpack', 'archive'],
])
/** Of a shorter secret, the list shows nothing. */
const MIN_LENGTH_TO_HINT = 20
const HINT_LENGTH = 4

export interface ShareOptions extends ConversationOptions {
  /** A path that ends in `.md`, `.html` or `.dshpack`. */
  output: string
  overwrite?: boolean
  dryRun?: boolean
  /** False masks only `alsoMask`. */
  scan?: boolean
  /** Texts to mask, beside what the scanner finds. */
  alsoMask?: string[]
}

export interface ShareResult extends Report {
  output: string
  format: Format
  dryRun: boolean
  /** Bytes of the file. */
  size: number
  session: SessionInfo
  /** The new id, in an archive. */
  fork: string | null
  /** `start` is the first few characters of a long secret, and empty for a short one. */
  masked: { marker: string; kind: string; start: string; length: number }[]
}

interface Written {
  size: number
  fork: string | null
  images: number
}

function formatOf({ output, tools, alsoMask = [] }: ShareOptions): Format {
  const format = FORMATS.get(extname(output).toLowerCase())
  if (!format) throw new PackError('usage', msg('share.bad-name', { output }))
  if (format === 'archive' && tools === false) throw new PackError('usage', msg('share.fork-needs-tools'))
  if (alsoMask.some((text) => text.trim() === '')) throw new PackError('usage', msg('share.blank-mask'))
  return format
}

const NO_OUTPUT: Output = {
  path: null,
  isFile: false,
  async write(chunks) {
    let size = 0
    for await (const chunk of chunks) size += chunk.length
    return size
  },
}

async function secretsOf(conversation: Conversation, options: ShareOptions, job: Job): Promise<Secret[]> {
  const named = (options.alsoMask ?? []).map((value) => ({ kind: 'named', value: value.trim() }))
  if (options.scan === false) return named
  const { findSecrets } = await import('./find-secrets.js')
  const { from, root } = options
  const otherHome = typeof from === 'string' && statOf(resolveTyped(from))?.isDirectory() ? [resolveTyped(from)] : []
  return [...named, ...(await findSecrets(conversation, [resolveRoot(root), ...otherHome], job))]
}

function maskedPart(part: Part, masker: Masker): Part {
  if (part.type === 'text') return { ...part, text: masker.mask(part.text) }
  return { ...part, name: part.name && masker.mask(part.name) }
}

function maskedEntry({ kind, time, status, tool, arguments: given, parts }: Entry, masker: Masker): Entry {
  return {
    kind,
    time,
    status,
    tool: tool && masker.mask(tool),
    arguments: given?.map(({ name, text }) => ({ name: masker.mask(name), text: masker.mask(text) })),
    parts: parts.map((part) => maskedPart(part, masker)),
  }
}

async function* maskedEntries({ entries }: Section, masker: Masker): AsyncGenerator<Entry[]> {
  for await (const batch of entries) yield batch.map((entry) => maskedEntry(entry, masker))
}

/** The cache can miss a rename, and its title may be one that the user took back. */
async function maskedSections(
  conversation: Conversation,
  options: ShareOptions,
  masker: Masker,
  job: Job,
): Promise<Section[]> {
  const titles = new Map<string, string | undefined>()
  for (const { log, info } of conversation.members) titles.set(info.id, (await log.facts()).title?.text)
  return sectionsOf(conversation, options, job).map((section) => {
    const { session } = section
    const title = titles.get(session.id) ?? session.title
    const shown = { title: title && masker.mask(title), workspace: session.workspace && masker.mask(session.workspace) }
    return { ...section, session: { ...session, ...shown }, entries: maskedEntries(section, masker) }
  })
}

async function writeText(texts: AsyncIterable<string>, output: Output): Promise<number> {
  async function* bytes(): AsyncGenerator<Buffer> {
    for await (const text of texts) yield Buffer.from(text)
  }
  return output.write(bytes(), () => Promise.resolve())
}

async function writeFork(
  conversation: Conversation,
  options: ShareOptions,
  masker: Masker,
  output: Output,
  job: Job,
): Promise<Written> {
  const spool = new Spool()
  try {
    const fork = await sharedFork(conversation, { masker, isStrict: options.scan !== false }, spool, job)
    const { size, copied } = await writeArchive(fork, output, undefined, job)
    const [session] = copied.sessions
    const images = session?.top.knownFacts?.attachments.filter(isImage).length ?? 0
    return { size, fork: session?.id ?? null, images }
  } finally {
    spool.close()
  }
}

/** Writes one conversation for other people, with the secrets that can be found masked. */
export function share(options: ShareOptions): Promise<ShareResult> {
  return runJob(options, (job) => {
    const { dryRun = false, language = 'en' } = options
    const format = formatOf(options)
    const file = outputTo(options.output, resolveRoot(options.root), { ...options, isArchive: format === 'archive' })
    const output = dryRun ? NO_OUTPUT : file

    const write = async (conversation: Conversation, masker: Masker): Promise<Written> => {
      if (format === 'archive') return writeFork(conversation, options, masker, output, job)
      const sections = await maskedSections(conversation, options, masker, job)
      if (format === 'markdown')
        return { size: await writeText(markdownOf(sections, job), output), fork: null, images: 0 }
      const page = new (await import('./html.js')).HtmlPage(conversation.source, job)
      return { size: await writeText(page.write(sections, language), output), fork: null, images: page.images }
    }

    return withConversation(options, job, async (conversation) => {
      const masker = new Masker(await secretsOf(conversation, options, job))
      const { size, fork, images } = await write(conversation, masker)
      const masked = masker.masked.map(({ marker, kind, value }) => {
        const start = value.length < MIN_LENGTH_TO_HINT ? '' : value.slice(0, HINT_LENGTH)
        return { marker, kind, start, length: value.length }
      })
      if (images > 0) job.notes.push(msg('share.images', { count: images }))
      job.notes.push(msg(options.scan === false ? 'share.not-scanned' : 'share.no-scanner-finds-all'))
      return {
        output: file.path ?? options.output,
        format,
        dryRun,
        size,
        session: conversation.head.info,
        fork,
        masked,
      }
    })
  })
}
