// The values in a home's credential files. They are only ever compared, and never written anywhere.
import { parseEnv } from 'node:util'
import { parseDocument } from 'yaml'
import { inRoot } from '../dsh/layout.js'
import { readWhole, unlessMissing } from '../system/read.js'
import { PLACE } from './secret.js'

const MIN_SECRET_LENGTH = 8
/** Settings that say what a credential is for, or where it goes. */
const NAME_OF_NO_SECRET = /(?:^|_)(?:kind|type|version|provider|model|region|lang|home|dir|path)$/i

/** Each string in a YAML value, with the name that it stands under. */
function settingsIn(value: unknown, name: string): [string, string][] {
  if (typeof value === 'string') return [[name, value]]
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, inner]) => settingsIn(inner, key))
}

/** It throws if a file is there and cannot be read, since its values would then go unnoticed. */
export function ownCredentialsOf(root: string): string[] {
  const textOf = (name: string): string => new TextDecoder().decode(unlessMissing(() => readWhole(inRoot(root, name))))
  const settings = [
    ...settingsIn(parseDocument(textOf('.credentials.yaml')).toJS(), ''),
    ...settingsIn(parseEnv(textOf('.env')), ''),
  ]
  return settings
    .filter(([name]) => !NAME_OF_NO_SECRET.test(name))
    .map(([, value]) => value.trim())
    .filter((value) => value.length >= MIN_SECRET_LENGTH && !PLACE.test(value))
}
