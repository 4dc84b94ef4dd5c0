// Reads an archive's metadata, and holds it and the tar's entries to each other.
import type * as z from 'zod/mini'
import type { Text } from '../../messages/message.js'
import { render } from '../../messages/render.js'
import { Checksum } from '../../system/checksum.js'
import { keyBy } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import { parseJson, validate } from '../../system/json.js'
import { readAt } from '../../system/read.js'
import { type Catalog, catalogSchema, contradictionIn, entriesOf } from '../catalog/catalog.js'
import { FORMAT_VERSION, MANIFEST, MAX_METADATA_BYTES, TRAILER, TRAILER_CHECKSUM } from './format.js'
import { signatureSchema, type Trailer, trailerSchema } from './schemas.js'
import { tarEntries, type TarEntry } from './tar-index.js'

export type ArchiveEntry = Trailer['entries'][number] & { offset: number }

export interface Metadata {
  catalog: Catalog
  entries: Map<string, ArchiveEntry>
}

const ENTRY_NAME = /^(?:sessions\/\d+\/session[\w.]+|(?:strays|files)\/\d+|attachments\/[0-9a-f]{64})$/

export function damagedArchive(location: string, cause: Text): PackError {
  return new PackError(
    'bad-archive',
    `${location} is damaged: ${render(cause)}.`,
    'Copy it again from where it was made, or export again.',
  )
}

export function readMetadata(fd: number, location: string): Metadata {
  const entries = tarEntries(fd, (cause) => damagedArchive(location, cause))
  return parseMetadata(entries, ({ offset, size }) => readAt(fd, offset, size), location)
}

export function parseMetadata(
  entries: Iterable<TarEntry>,
  read: (entry: TarEntry) => Buffer,
  location: string,
): Metadata {
  const damaged = (cause: Text): PackError => damagedArchive(location, cause)
  const found = new Map<string, TarEntry>()
  const bytesOf = (name: string): Buffer => {
    const entry = found.get(name)
    if (!entry) throw damaged(`it has no ${name}, so it is truncated`)
    if (entry.size > MAX_METADATA_BYTES)
      throw new PackError(
        'too-large',
        `${location}: ${name} is over the limit of 256 MiB.`,
        'Export fewer sessions at a time.',
      )
    const bytes = read(entry)
    if (bytes.length < entry.size) throw damaged('it is truncated')
    return bytes
  }
  const parse = <Schema extends z.ZodMiniType>(schema: Schema, name: string, bytes: Buffer): z.infer<Schema> => {
    const { value, fault } = parseJson(schema, bytes)
    if (fault !== undefined) throw damaged(`in ${name}, ${fault}`)
    return value
  }

  // The version is judged before anything else, because another version may lay out the rest in another way.
  let manifest: { value: unknown; checksum: string } | undefined
  for (const entry of entries) {
    if (found.has(entry.name)) throw damaged(`its entry ${entry.name} repeats`)
    found.set(entry.name, entry)
    if (manifest) continue
    const bytes = bytesOf(MANIFEST)
    const value = parse(signatureSchema, MANIFEST, bytes)
    if (value.version < 1 || value.version > FORMAT_VERSION)
      throw new PackError(
        'unknown-format',
        `${location} has format version ${value.version}; this dsh-pack reads versions up to ${FORMAT_VERSION}.`,
        'Update dsh-pack.',
      )
    manifest = { value, checksum: new Checksum().update(bytes).hex }
  }

  const trailerBytes = bytesOf(TRAILER)
  if (bytesOf(TRAILER_CHECKSUM).toString() !== `${new Checksum().update(trailerBytes).hex}\n`)
    throw damaged(`${TRAILER} fails its checksum`)
  const trailer = parse(trailerSchema, TRAILER, trailerBytes)
  if (manifest?.checksum !== trailer.manifestChecksum) throw damaged(`${MANIFEST} fails its checksum`)
  const { value: listed, fault } = validate(catalogSchema, manifest.value)
  const contradiction = listed ? contradictionIn(listed) : fault
  if (!listed || contradiction) throw damaged(`in ${MANIFEST}, ${contradiction}`)

  for (const name of [MANIFEST, TRAILER, TRAILER_CHECKSUM]) found.delete(name)
  return { catalog: listed, entries: matchEntries(found, trailer, listed, damaged) }
}

function matchEntries(
  found: Map<string, TarEntry>,
  trailer: Trailer,
  catalog: Catalog,
  damaged: (cause: Text) => Error,
): Metadata['entries'] {
  const recorded = keyBy(trailer.entries, ({ file }) => file)
  const listed = keyBy(entriesOf(catalog), ({ file }) => file)
  for (const name of trailer.gone) listed.delete(name)
  const entries: Metadata['entries'] = new Map()
  for (const { name, offset, size } of found.values()) {
    const entry = recorded.get(name)
    if (/^[\\/]|^\w:|(?:^|[\\/])\.\.(?:[\\/]|$)/.test(name))
      throw damaged(`its entry ${name} points outside the archive`)
    if (!entry || !ENTRY_NAME.test(name) || !(listed.has(name) || name.startsWith('attachments/')))
      throw damaged(`its entry ${name} is not in its metadata`)
    if (size !== entry.size || size !== (entry.facts?.size ?? size))
      throw damaged(`its entry ${name} is not of the recorded size`)
    entries.set(name, { file: name, size, checksum: entry.checksum, facts: entry.facts, offset })
  }
  for (const name of [...recorded.keys(), ...listed.keys()])
    if (!entries.has(name)) throw damaged(`its entry ${name} is missing`)
  for (const [name, file] of listed)
    if ('header' in file && !entries.get(name)?.facts) throw damaged(`${TRAILER} has no facts for ${name}`)
  return entries
}
