// Finds the attachments that a log's events refer to.
import { attempt } from '../../system/errors.js'
import { isPortableName } from '../../system/paths.js'
import type { AttachmentRef } from '../attachments.js'
import type { LogFacts } from './facts.js'
import type { Line } from './lines.js'

const KEY = Buffer.from('"attachmentId"')
/** Node finds a short needle by its first byte, so a rare one is fastest. */
const KEY_END = Buffer.from('Id"')
const ID = /^sha256:([0-9a-f]{64})$/

const MAX_ODD_REFERENCES = 10
const MAX_ODD_LENGTH = 200

const MAX_REFERENCE_BYTES = 2048
const FIELDS = /^"attachmentId"(?:"(?:[^"\\]|\\.)*"|[^"{}]|\{[^{}]*\})*\}/

/** Where the key next starts, or Infinity. In a prompt or a tool's output its quotes would be escaped. */
function findKey(bytes: Buffer, from: number): number {
  for (let at = bytes.indexOf(KEY_END, from); at >= 0; at = bytes.indexOf(KEY_END, at + 1)) {
    const start = at + KEY_END.length - KEY.length
    if (start >= from && bytes[start] === KEY[0] && KEY.compare(bytes, start, start + KEY.length) === 0) return start
  }
  return Infinity
}

export class AttachmentRefs {
  readonly #found = new Map<string, AttachmentRef>()
  readonly #odd: Set<string>
  /** Many lines lie in one buffer, which is searched only once. */
  #searched: Buffer | undefined
  #nextKey = Infinity
  #unfinished: Buffer = Buffer.alloc(0)

  constructor({ attachments, oddAttachments }: LogFacts) {
    for (const ref of attachments) this.#add(ref)
    this.#odd = new Set(oddAttachments)
  }

  get facts(): Pick<LogFacts, 'attachments' | 'oddAttachments'> {
    const attachments = [...this.#found.values()]
    return this.#odd.size > 0 ? { attachments, oddAttachments: [...this.#odd] } : { attachments }
  }

  /** Whether a line in DSH's own spelling is worth parsing. Lines must come in order. */
  isMentionedIn({ bytes, start, end }: Line): boolean {
    if (bytes !== this.#searched || this.#nextKey < start) {
      this.#searched = bytes
      this.#nextKey = findKey(bytes, start)
    }
    return this.#nextKey < end
  }

  /** Takes the references at any depth of a parsed line. It does not recurse, since JSON may nest deeper than calls. */
  addFrom(parsed: unknown): void {
    const pending = [parsed]
    while (pending.length > 0) {
      const value = pending.pop()
      if (typeof value !== 'object' || value === null) continue
      if ('attachmentId' in value) this.#read(value)
      for (const member of Object.values(value).reverse()) if (typeof member === 'object') pending.push(member)
    }
  }

  /** Takes the parts, in order, of a line that is too long to parse. It sees only the fields after the id. */
  addFromPart(part: Buffer): void {
    const text = Buffer.concat([this.#unfinished, part])
    for (let at = findKey(text, 0); at < text.length; at = findKey(text, at + 1)) {
      const fields = FIELDS.exec(text.toString('utf8', at, at + MAX_REFERENCE_BYTES))?.[0]
      const reference = fields && attempt(() => JSON.parse(`{${fields}`) as object)
      if (reference) this.#read(reference)
    }
    this.#unfinished = text.subarray(-MAX_REFERENCE_BYTES)
  }

  #read({ attachmentId: id, mediaType, name }: { attachmentId?: unknown; mediaType?: unknown; name?: unknown }): void {
    // A tool's result may use the same key for ids of its own.
    if (typeof id !== 'string' || !id.startsWith('sha256:')) return
    const sha256 = ID.exec(id)?.[1]
    if (sha256 === undefined) this.#addOdd(id)
    else if (mediaType !== undefined || typeof name !== 'string') this.#add({ sha256 })
    else if (isPortableName(name)) this.#add({ sha256, name })
    else this.#addOdd(name)
  }

  #add(ref: AttachmentRef): void {
    this.#found.set(`${ref.sha256}/${ref.name ?? ''}`, ref)
  }

  #addOdd(label: string): void {
    if (this.#odd.size < MAX_ODD_REFERENCES) this.#odd.add(label.slice(0, MAX_ODD_LENGTH))
  }
}
