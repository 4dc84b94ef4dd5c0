// The values in a home's credential files. They are only ever compared, and never written anywhere.
import { parseEnv } from 'node:util'
import { parseDocument } from 'yaml'
import { inRoot } from '../dsh/layout.js'
import { CREDENTIAL_FILES } from '../dsh/setup.js'
import { readWhole, unlessMissing } from '../system/read.js'
import { savedText } from '../system/saved-text.js'
import { PLACE } from './secret.js'

const MIN_SECRET_LENGTH = 8
/** Settings that say what a credential is for, where it goes, or how a program runs. */
const NAME_OF_NO_SECRET =
  /(?:^|_)(?:kind|type|version|provider|model|region|lang|home|dir|path|env|mode|level|host|tz|no_proxy)$/i

/** Each string in a YAML value, with the name that it stands under. */
function settingsIn(value: unknown, name: string): [string, string][] {
  if (typeof value === 'string') return [[name, value]]
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, inner]) => settingsIn(inner, key))
}

function textOf(root: string, name: string): string {
  return savedText(unlessMissing(() => readWhole(inRoot(root, name))) ?? Buffer.alloc(0))
}

function linesOf(text: string): string[] {
  return text.split('\n').map((line) => line.trim())
}

/** It throws if a file is there and cannot be read, since its values would then go unnoticed. */
export function ownCredentialsOf(root: string): string[] {
  const settings = [
    ...settingsIn(parseDocument(textOf(root, '.credentials.yaml')).toJS(), ''),
    ...settingsIn(parseEnv(textOf(root, '.env')), ''),
  ]
  return settings
    .filter(([name]) => !NAME_OF_NO_SECRET.test(name))
    .map(([, value]) => value.trim())
    .filter((value) => value.length >= MIN_SECRET_LENGTH && !PLACE.test(value))
}

/** The lines of the credential files that hold a credential. */
export function credentialLinesOf(root: string): Set<string> {
  const values = ownCredentialsOf(root)
  const lines = CREDENTIAL_FILES.flatMap((name) => linesOf(textOf(root, name)))
  return new Set(lines.filter((line) => values.some((value) => line.includes(value))))
}

/** It goes by whole lines, so an old or edited copy counts, and a log that quotes a credential does not. */
export function isCopyOfCredentials(credentialLines: Set<string>, bytes: Buffer): boolean {
  return linesOf(savedText(bytes)).some((line) => credentialLines.has(line))
}
