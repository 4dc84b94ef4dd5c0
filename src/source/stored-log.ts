import { isDeepStrictEqual } from 'node:util'
import { readHeader } from '../dsh/header.js'
import type { LogCopy } from '../dsh/log-copy.js'
import { formatOf, type LogEntry } from './catalog.js'
import type { StoredSource } from './source.js'

/** A log of an archive or a snapshot. Reading it checks that its header is the one that the catalog claims. */
export function copyOfEntry(source: StoredSource, log: LogEntry): LogCopy {
  const { header, headerBytes, size } = log
  const { version, compressed } = formatOf(source.catalog, log)
  return { version, compressed, header, headerBytes, size, read: () => withCheckedHeader(source, log) }
}

async function* withCheckedHeader(
  source: StoredSource,
  { file, header, headerBytes }: LogEntry,
): AsyncGenerator<Buffer> {
  const disagrees = (): Error => source.damaged(`the header of ${file} disagrees with the manifest`)
  let start: Buffer | undefined = Buffer.alloc(0)
  for await (const chunk of source.open(file)!.chunks) {
    if (!start) yield chunk
    else if ((start = start.length > 0 ? Buffer.concat([start, chunk]) : chunk).length >= headerBytes) {
      const found = await readHeader(start.subarray(0, headerBytes), source.catalog.compressed)
      if (found.headerBytes !== headerBytes || !isDeepStrictEqual(found.header, header)) throw disagrees()
      yield start
      start = undefined
    }
  }
  if (start) throw disagrees()
}
