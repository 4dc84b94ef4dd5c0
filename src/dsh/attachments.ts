import type { Chunks } from '../system/chunks.js'
import { isPortableName } from '../system/paths.js'
import { readFile, statOf } from '../system/read.js'
import { ATTACHMENTS, inRoot } from './layout.js'
import { NEWLINE } from './lines.js'

export const ATTACHMENT_MODE = 0o400

export interface AttachmentRef {
  sha256: string
  /** A file's name. DSH refuses one that is not portable. An image has none here. */
  name?: string
}

/** Where DSH keeps an attachment. It reads the first path. */
export function attachmentPaths({ sha256, name }: AttachmentRef): string[] {
  const object = `${sha256.slice(0, 2)}/${sha256}`
  if (name === undefined) return [`${ATTACHMENTS}/objects/${object}`]
  return [`${ATTACHMENTS}/files/${object}/${name}`, `${ATTACHMENTS}/file-objects/${object}`]
}

export async function sha256Of(chunks: Chunks): Promise<string> {
  const hash = (await import('node:crypto')).createHash('sha256')
  for await (const chunk of chunks) hash.update(chunk)
  return hash.digest('hex')
}

export type AttachmentState = 'whole' | 'missing' | 'altered'

export async function attachmentState(root: string, path: string, sha256: string): Promise<AttachmentState> {
  if (!statOf(inRoot(root, path))?.isFile()) return 'missing'
  // A file that cannot be read is of no more use than one with other bytes.
  const found = await sha256Of(readFile(inRoot(root, path))).catch(() => undefined)
  return found === sha256 ? 'whole' : 'altered'
}

// Node finds a short needle by its first byte, so a rare one is fastest. In a prompt the quotes would be escaped.
const NEEDLE = Buffer.from('Id":"sh')
const BEFORE_NEEDLE = '"attachment'.length
const MAX_REFERENCE_BYTES = 2048
const REFERENCE = /^"attachmentId":"sha256:([0-9a-f]{64})"(?:"(?:[^"\\]|\\.)*"|[^"{}]|\{[^{}]*\})*\}/

/** Finds the attachments that a log's text refers to. */
export class AttachmentFinder {
  readonly #found = new Map<string, AttachmentRef>()
  #unfinished: Buffer | undefined

  constructor(known: AttachmentRef[]) {
    for (const ref of known) this.#add(ref)
  }

  get refs(): AttachmentRef[] {
    return [...this.#found.values()]
  }

  push(next: Buffer): void {
    const text = this.#unfinished ? Buffer.concat([this.#unfinished, next]) : next
    for (let at = text.indexOf(NEEDLE, BEFORE_NEEDLE); at >= 0; at = text.indexOf(NEEDLE, at + 1))
      this.#read(text.toString('utf8', at - BEFORE_NEEDLE, at + MAX_REFERENCE_BYTES))
    this.#unfinished = text.at(-1) === NEWLINE ? undefined : text.subarray(-MAX_REFERENCE_BYTES)
  }

  #read(text: string): void {
    const [fields, sha256] = REFERENCE.exec(text) ?? []
    if (!fields || !sha256) return
    try {
      const { mediaType, name } = JSON.parse(`{${fields}`) as Record<string, unknown>
      if (mediaType !== undefined || typeof name !== 'string') this.#add({ sha256 })
      else if (isPortableName(name)) this.#add({ sha256, name })
    } catch {
      // Not JSON, so not a reference.
    }
  }

  #add(ref: AttachmentRef): void {
    this.#found.set(`${ref.sha256}/${ref.name ?? ''}`, ref)
  }
}
