// Archives in the age format (age-encryption.org), through the age-encryption package.
import fs from 'node:fs'
import { msg, type Text } from '../../messages/message.js'
import { type Chunks, concat } from '../../system/chunks.js'
import { messageOf, PackError } from '../../system/errors.js'
import { resolveTyped } from '../../system/paths.js'

export interface EncryptionOptions {
  /** age recipients (`age1…`). */
  encryptTo?: string[]
  passphrase?: string
}

export interface DecryptionOptions {
  /** Paths of age identity files. */
  identities?: string[]
  /** A function is called only for an archive that needs a passphrase. */
  passphrase?: string | (() => Promise<string | undefined>)
}

export function isEncrypted(start: Buffer): boolean {
  return start.toString('latin1').startsWith('age-encryption.org/')
}

async function toWeb(chunks: Chunks): Promise<ReadableStream<Uint8Array>> {
  return (await import('node:stream/web')).ReadableStream.from(concat(chunks))
}

async function* fromWeb(stream: ReadableStream<Uint8Array>): AsyncGenerator<Buffer> {
  for await (const chunk of stream) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
}

/** Checks the keys at once, and returns what encrypts a stream. Undefined if there are none. */
export async function encrypterFor({
  encryptTo = [],
  passphrase,
}: EncryptionOptions): Promise<((plain: Chunks) => Chunks) | undefined> {
  if (encryptTo.length === 0 && passphrase === undefined) return undefined
  if (encryptTo.length > 0 && passphrase !== undefined) throw new PackError('usage', msg('archive.key-and-passphrase'))
  if (passphrase === '') throw new PackError('usage', msg('archive.empty-passphrase'))
  const encrypter = new (await import('age-encryption')).Encrypter()
  if (passphrase) encrypter.setPassphrase(passphrase)
  for (const [index, recipient] of encryptTo.entries()) {
    try {
      encrypter.addRecipient(recipient.trim())
    } catch {
      // The text is not repeated, because it may be a secret key given by mistake.
      throw new PackError('usage', msg('archive.bad-recipient', { number: index + 1 }))
    }
  }
  return async function* (plain) {
    yield* fromWeb(await encrypter.encrypt(await toWeb(plain)))
  }
}

function keysIn(typed: string): string[] {
  if (/^AGE-SECRET-KEY-/i.test(typed)) throw new PackError('usage', msg('archive.key-not-path'))
  const path = resolveTyped(typed)
  const keys = fs.readFileSync(path, 'utf8').match(/(?<=^\s*)AGE-SECRET-KEY-[\w-]+/gm)
  if (!keys) throw new PackError('bad-key', msg('archive.no-key', { path }))
  return keys
}

/** `start` is the beginning of `encrypted`, which shows what kind of key it needs. */
export async function* decrypt(
  encrypted: Chunks,
  start: Buffer,
  location: Text,
  options: DecryptionOptions,
): AsyncGenerator<Buffer> {
  const decrypter = new (await import('age-encryption')).Decrypter()
  const needsPassphrase = start.includes('\n-> scrypt ')
  const { identities = [], passphrase } = options
  const secrets = needsPassphrase
    ? [typeof passphrase === 'function' ? await passphrase() : passphrase]
    : identities.flatMap(keysIn)
  const kind = needsPassphrase ? 'passphrase' : 'key'
  if (!secrets[0]) throw new PackError('bad-key', msg(`archive.needs-${kind}`, { location }))

  let plain: ReadableStream<Uint8Array>
  try {
    for (const secret of secrets) decrypter[needsPassphrase ? 'addPassphrase' : 'addIdentity'](secret!)
    plain = await decrypter.decrypt(await toWeb(encrypted))
  } catch (error) {
    if (error instanceof PackError) throw error
    // The cause is left off, because the package may quote a malformed key in it.
    throw new PackError('bad-key', msg(`archive.wrong-${kind}`, { location }))
  }
  try {
    yield* fromWeb(plain)
  } catch (error) {
    if (error instanceof PackError) throw error
    throw new PackError('bad-archive', msg('archive.altered', { location, reason: messageOf(error) }))
  }
}
