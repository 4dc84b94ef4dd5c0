import { logName } from '../../dsh/layout.js'
import { checksumOf } from '../../system/checksum.js'
import type { Chunks } from '../../system/chunks.js'
import { keyBy, sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import { largeJson } from '../../system/large-json.js'
import type { SourceFile } from '../../system/source-file.js'
import { toCatalog } from '../catalog/to-catalog.js'
import { copySource } from '../copy/copy-source.js'
import { noteTornTails } from '../problems.js'
import { logsOf, type Source } from '../source.js'
import { ArchiveSink } from './archive-sink.js'
import { FORMAT, FORMAT_VERSION, MANIFEST, TRAILER, TRAILER_CHECKSUM } from './format.js'
import { checkMetadata, type PlannedEntry } from './read-back.js'
import type { Trailer } from './schemas.js'
import { type AddEntry, tarOf } from './tar-writer.js'

export interface ArchiveOptions {
  /** If not, the archive gets its trailer only once the reader's checks have passed. */
  willBeReadBack?: boolean
  /** Gets what the archive holds, which lacks the files that could not be read. */
  onCopied?: (copied: Source) => void
}

/** An archive of everything in a source, made in one pass. Damage at the source goes into `job`. */
export function archiveOf(source: Source, job: Job, options: ArchiveOptions = {}): Chunks {
  return tarOf(new Date(source.createdAt), (add) => writeArchive(source, add, options, job))
}

/** By path. Entry names are short and valid on every system, which a slug is not. */
function entryNames({ sessions, strays, files }: Source): Map<string, string> {
  const names = new Map<string, string>()
  for (const [index, { logs }] of sessions.entries())
    for (const log of logs) names.set(log.path, `sessions/${index + 1}/${logName(log)}`)
  for (const [index, { file }] of strays.entries()) names.set(file.path, `strays/${index + 1}`)
  for (const [index, { file }] of files.entries()) names.set(file.path, `files/${index + 1}`)
  return names
}

async function writeArchive(source: Source, add: AddEntry, options: ArchiveOptions, job: Job): Promise<void> {
  const names = entryNames(source)
  const nameOf = ({ path }: SourceFile): string => names.get(path) ?? path
  const catalog = toCatalog(source, (file) => ({ file: nameOf(file), size: file.size }))
  const manifest = plannedEntry(MANIFEST, largeJson({ format: FORMAT, version: FORMAT_VERSION, ...catalog }, 2))
  const manifestChecksum = await addPlanned(add, manifest)
  // Its memory is not needed any more.
  if (options.willBeReadBack) manifest.parts = []

  const sink = new ArchiveSink(add, nameOf, job)
  const { source: copied } = await copySource(source, sink, { phase: 'Exporting' }, job)
  noteTornTails(copied, job)
  options.onCopied?.(copied)

  const logs = keyBy(logsOf(copied), nameOf)
  const entries = sink.entries.map((entry) => ({ ...entry, facts: logs.get(entry.file)?.knownFacts }))
  const written = new Set(entries.map(({ file }) => file))
  const gone = [...names.values()].filter((name) => !written.has(name))
  const trailer = plannedEntry(TRAILER, largeJson({ manifestChecksum, entries, gone } satisfies Trailer, 2))
  const checksum = plannedEntry(TRAILER_CHECKSUM, [Buffer.from(`${await checksumOf(trailer.parts)}\n`)])
  if (!options.willBeReadBack)
    checkMetadata([manifest, ...entries.map(({ file, size }) => ({ name: file, size })), trailer, checksum])
  await addPlanned(add, trailer)
  await addPlanned(add, checksum)
}

function plannedEntry(name: string, parts: Buffer[]): Required<PlannedEntry> {
  return { name, size: sum(parts, ({ length }) => length), parts }
}

function addPlanned(add: AddEntry, { name, size, parts }: Required<PlannedEntry>): Promise<string> {
  return add(name, size, async (write) => {
    for (const part of parts) await write(part)
  })
}
