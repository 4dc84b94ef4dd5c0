// Gathers the secrets of any number of texts and parsed values.
import { msg } from '../messages/message.js'
import { attempt, PackError } from '../system/errors.js'
import { MAX_ESCAPE_DEPTH, unescaped } from './escapes.js'
import type { SecretScanner } from './scanner.js'
import type { Secret } from './secret.js'

/** A scan costs as much to start as a few pages cost to read, so short texts share one. */
const BATCH_LENGTH = 128 * 1024
const MIN_SECRET_LENGTH = 6
const MAX_SETTING_LENGTH = 4000
/** Masking holds every piece of every secret. */
const MAX_TOTAL_LENGTH = 256 * 1024

export class SecretCollector {
  readonly #scanner: SecretScanner
  readonly #found = new Map<string, Secret>()
  #foundLength = 0
  readonly #batch = new Set<string>()
  #batchLength = 0

  constructor(scanner: SecretScanner) {
    this.#scanner = scanner
  }

  async add(value: unknown): Promise<void> {
    this.#addValue('', value)
    if (this.#batchLength >= BATCH_LENGTH) await this.#scanBatch()
  }

  async finish(): Promise<Secret[]> {
    await this.#scanBatch()
    return [...this.#found.values()]
  }

  #addValue(key: string, value: unknown): void {
    if (typeof value === 'string') this.#addString(key, value)
    if (typeof value !== 'object' || value === null) return
    for (const [innerKey, member] of Object.entries(value)) {
      this.#addText(innerKey)
      this.#addValue(innerKey, member)
    }
  }

  #addString(key: string, text: string): void {
    if (text.length < MIN_SECRET_LENGTH) return
    // Only its name tells that a value is a password.
    if (key !== '' && text.length <= MAX_SETTING_LENGTH && !/\s/.test(text)) this.#addText(`"${key}": "${text}"`)
    const parsed = /^\s*[[{]/.test(text) ? attempt((): unknown => JSON.parse(text)) : undefined
    if (parsed !== undefined) this.#addValue(key, parsed)

    let level = text
    for (let depth = 0; depth <= MAX_ESCAPE_DEPTH; depth++) {
      this.#addText(level)
      level = unescaped(level)
    }
  }

  #addText(text: string): void {
    if (text.length < MIN_SECRET_LENGTH || this.#batch.has(text)) return
    this.#batch.add(text)
    this.#batchLength += text.length
  }

  async #scanBatch(): Promise<void> {
    // No rule reads across this line, so no secret is made up of two texts.
    const text = [...this.#batch].join('\n"\n')
    this.#batch.clear()
    this.#batchLength = 0
    for (const { kind, value } of await this.#scanner.find(text)) {
      if (this.#found.has(value)) continue
      // A slice would keep the whole batch in memory, and a copy does not.
      const copy = structuredClone(value)
      this.#found.set(copy, { kind, value: copy })
      this.#foundLength += value.length
    }
    if (this.#foundLength > MAX_TOTAL_LENGTH) throw new PackError('too-large', msg('share.too-many-secrets'))
  }
}
