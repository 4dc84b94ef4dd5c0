// Searches set-up files for secrets. A file is searched again only if it has changed, or the credentials have.
import fs from 'node:fs'
import { credentialStatsOf, MAX_SETUP_FILE_BYTES } from '../../dsh/setup.js'
import { isCredential } from '../../dsh/side-files.js'
import { msg } from '../../messages/message.js'
import { unescaped } from '../../secrets/escapes.js'
import type { SecretScanner } from '../../secrets/scanner.js'
import { unique } from '../../system/collections.js'
import { messageOf } from '../../system/errors.js'
import { type FileStats, fingerprintOf, isSameFile, readAt, withFile } from '../../system/read.js'
import { savedText } from '../../system/saved-text.js'
import { UnreadableFile } from '../copy/unreadable-file.js'
import { asFaultOfFile } from '../root/hold.js'
import type { FoundFile } from './find-setup.js'
import type { Scan, SetupMemory } from './memory.js'

/** Raise it when the scanner's rules gain something that files which passed should be held to. */
const RULES_VERSION = 2

/** Among the kinds of secret. */
export const OWN_CREDENTIAL = 'own-credential'
export const PACKED = 'packed'

/** ZIP, gzip, zstd, xz, 7z, RAR and bzip2, in which no rule can see. */
const PACKED_START = /^(?:504b0304|1f8b|28b52ffd|fd377a585a|377abcaf|52617221|425a68)/
/** They are ZIPs too, but skills carry them as templates. */
const DOCUMENT = /\.(?:docx|xlsx|pptx|dotx|potx|xltx|od[tsp])$/i
/** A skill may be called `auth`, and a program `token.py`. */
const NAMED_FOLDER = /^(?:skills|profiles|\.agent-presets)\/[^/]+\//
const NO_STORE = /\.(?:md|py|[cm]?[jt]sx?|sh|ps1|example|sample|template)$/i

export interface ReadFile {
  bytes: Buffer
  stats: fs.Stats
}

/** Whole, so that the bytes which are searched are the bytes which are stored. */
export function readSetupFile({ real }: FoundFile): ReadFile {
  try {
    return withFile(real, (fd) => {
      const stats = fs.fstatSync(fd)
      if (!stats.isFile() || stats.size > MAX_SETUP_FILE_BYTES)
        throw new UnreadableFile('log-changed', msg('sources.replaced'))
      const bytes = readAt(fd, 0, stats.size)
      return { bytes, stats: fs.fstatSync(fd) }
    })
  } catch (error) {
    throw asFaultOfFile(error)
  }
}

export class Screen {
  readonly #root: string
  readonly #credentials: FileStats[]
  readonly #scannedWith: string
  readonly #earlier: Map<string, Scan>
  readonly #scans = new Map<string, Scan>()
  #scanner: Promise<SecretScanner> | undefined

  constructor(root: string, { scannedWith, scans }: Omit<SetupMemory, 'choices'>) {
    this.#root = root
    this.#credentials = credentialStatsOf(root)
    this.#scannedWith = [RULES_VERSION, ...this.#credentials.map(fingerprintOf)].join(' ')
    this.#earlier = new Map(scannedWith === this.#scannedWith ? scans : [])
  }

  get memory(): Omit<SetupMemory, 'choices'> {
    return { scannedWith: this.#scannedWith, scans: [...this.#scans] }
  }

  /** The kinds of secret in a file, as it was found or as it was `read`. Throws `UnreadableFile` if it cannot tell. */
  async kindsIn(file: FoundFile, read?: ReadFile): Promise<string[]> {
    const { path } = file
    const stats = read?.stats ?? file.stats
    if (this.#credentials.some((credential) => isSameFile(credential, stats))) return [OWN_CREDENTIAL]
    let scan = this.#scans.get(path) ?? this.#earlier.get(path)
    if (scan?.fingerprint !== fingerprintOf(stats)) scan = await this.#scan(path, read ?? readSetupFile(file))
    this.#scans.set(path, scan)
    return scan.kinds
  }

  async #scan(path: string, { bytes, stats }: ReadFile): Promise<Scan> {
    const kinds = await this.#search(savedText(bytes))
    if (PACKED_START.test(bytes.toString('hex', 0, 8)) && !DOCUMENT.test(path)) kinds.push(PACKED)
    if (isCredential(path.replace(NAMED_FOLDER, '')) && !NO_STORE.test(path)) kinds.push('file-name')
    return { fingerprint: fingerprintOf(stats), kinds }
  }

  /** A failure here must not cost the sessions their backup. */
  async #search(text: string): Promise<string[]> {
    try {
      this.#scanner ??= import('../../secrets/scanner.js').then(({ SecretScanner }) => new SecretScanner(this.#root))
      const scanner = await this.#scanner
      const kinds = new Set<string>()
      // Plugins keep text, and other JSON, in the strings of their JSON.
      for (const spelling of unique([text, unescaped(text)]))
        for (const { kind } of await scanner.find(spelling)) kinds.add(kind)
      return [...kinds]
    } catch (error) {
      throw new UnreadableFile('unreadable-log', msg('setup.not-searched', { reason: messageOf(error) }))
    }
  }
}
