// Reads an archive's metadata, and holds it and the tar's entries to each other.
import type * as z from 'zod/mini'
import { msg, type Text } from '../../messages/message.js'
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

export function damagedArchive(location: Text, cause: Text): PackError {
  return new PackError('bad-archive', msg('archive.damaged', { location, reason: cause }))
}

export function readMetadata(fd: number, location: Text): Metadata {
  const entries = tarEntries(fd, (cause) => damagedArchive(location, cause))
  return parseMetadata(entries, ({ offset, size }) => readAt(fd, offset, size), location)
}

export function parseMetadata(
  entries: Iterable<TarEntry>,
  read: (entry: TarEntry) => Buffer,
  location: Text,
): Metadata {
  const damaged = (cause: Text): PackError => damagedArchive(location, cause)
  const found = new Map<string, TarEntry>()
  const bytesOf = (name: string): Buffer => {
    const entry = found.get(name)
    if (!entry) throw damaged(msg('archive.part-missing', { name }))
    if (entry.size > MAX_METADATA_BYTES) throw new PackError('too-large', msg('archive.too-large', { location, name }))
    const bytes = read(entry)
    if (bytes.length < entry.size) throw damaged(msg('archive.truncated'))
    return bytes
  }
  const parse = <Schema extends z.ZodMiniType>(schema: Schema, name: string, bytes: Buffer): z.infer<Schema> => {
    const { value, fault } = parseJson(schema, bytes)
    if (fault !== undefined) throw damaged(msg('archive.in-part', { name, reason: fault }))
    return value
  }

  // The version is judged before anything else, because another version may lay out the rest in another way.
  let manifest: { value: unknown; checksum: string } | undefined
  for (const entry of entries) {
    if (found.has(entry.name)) throw damaged(msg('archive.entry-twice', { name: entry.name }))
    found.set(entry.name, entry)
    if (manifest) continue
    const bytes = bytesOf(MANIFEST)
    const value = parse(signatureSchema, MANIFEST, bytes)
    if (value.version < 1 || value.version > FORMAT_VERSION)
      throw new PackError(
        'unknown-format',
        msg('archive.later-format', { location, version: value.version, newest: FORMAT_VERSION }),
      )
    manifest = { value, checksum: new Checksum().update(bytes).hex }
  }

  const trailerBytes = bytesOf(TRAILER)
  if (bytesOf(TRAILER_CHECKSUM).toString() !== `${new Checksum().update(trailerBytes).hex}\n`)
    throw damaged(msg('archive.wrong-checksum', { name: TRAILER }))
  const trailer = parse(trailerSchema, TRAILER, trailerBytes)
  if (manifest?.checksum !== trailer.manifestChecksum) throw damaged(msg('archive.wrong-checksum', { name: MANIFEST }))
  const { value: listed, fault } = validate(catalogSchema, manifest.value)
  const contradiction = listed ? contradictionIn(listed) : fault
  if (!listed || contradiction) throw damaged(msg('archive.in-part', { name: MANIFEST, reason: contradiction ?? '' }))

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
    if (/^[\\/]|^\w:|(?:^|[\\/])\.\.(?:[\\/]|$)/.test(name)) throw damaged(msg('archive.entry-outside', { name }))
    if (!entry || !ENTRY_NAME.test(name) || !(listed.has(name) || name.startsWith('attachments/')))
      throw damaged(msg('archive.entry-unlisted', { name }))
    if (size !== entry.size || size !== (entry.facts?.size ?? size)) throw damaged(msg('archive.entry-size', { name }))
    entries.set(name, { file: name, size, checksum: entry.checksum, facts: entry.facts, offset })
  }
  for (const name of [...recorded.keys(), ...listed.keys()])
    if (!entries.has(name)) throw damaged(msg('archive.entry-missing', { name }))
  for (const [name, file] of listed)
    if ('header' in file && !entries.get(name)?.facts)
      throw damaged(msg('archive.no-facts', { trailer: TRAILER, name }))
  return entries
}
