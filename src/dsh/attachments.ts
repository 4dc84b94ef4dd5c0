import type { Chunks } from '../system/chunks.js'
import { readFile, statOf } from '../system/read.js'
import { ATTACHMENTS, inRoot } from './layout.js'

export const ATTACHMENT_MODE = 0o400

export interface AttachmentRef {
  sha256: string
  /** A file's name. DSH refuses one that is not portable. An image has none here. */
  name?: string
}

/** DSH sends an image to the model with every turn, so a turn fails without it. Of a file it sends only the path. */
export function isImage({ name }: AttachmentRef): boolean {
  return name === undefined
}

/** Where DSH keeps an attachment. It reads the first path. */
export function attachmentPaths({ sha256, name }: AttachmentRef): string[] {
  const object = `${sha256.slice(0, 2)}/${sha256}`
  if (name === undefined) return [`${ATTACHMENTS}/objects/${object}`]
  return [`${ATTACHMENTS}/files/${object}/${name}`, `${ATTACHMENTS}/file-objects/${object}`]
}

/** The digest that one of an attachment's paths names. */
export function sha256In(path: string): string | undefined {
  return /[0-9a-f]{64}/.exec(path)?.[0]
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
