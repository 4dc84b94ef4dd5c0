import { readHeader } from '../dsh/log/header.js'
import type { LogCopy } from '../dsh/log/log-copy.js'
import type { Reading } from '../system/chunks.js'
import { formatOf, type LogEntry } from './catalog.js'
import type { StoredSource } from './source.js'

/** A log of an archive or a snapshot. Reading it checks that its header is the one that the catalog claims. */
export function copyOfEntry(source: StoredSource, log: LogEntry): LogCopy {
  const { header, headerBytes, size } = log
  const { version, compressed } = formatOf(source.catalog, log)
  return { version, compressed, header, headerBytes, size, read: (reading) => withCheckedHeader(source, log, reading) }
}

async function* withCheckedHeader(
  source: StoredSource,
  { file, header, headerBytes }: LogEntry,
  reading?: Reading,
): AsyncGenerator<Buffer> {
  const disagrees = (): Error => source.damaged(`the header of ${file} disagrees with the manifest`)
  let isChecked = false
  let held: Buffer | undefined
  for await (const next of source.open(file, reading)!.chunks) {
    const chunk: Buffer = held ? Buffer.concat([held, next]) : next
    held = isChecked || chunk.length >= headerBytes ? undefined : Buffer.from(chunk)
    if (held) continue
    if (!isChecked) {
      const found = await readHeader(chunk.subarray(0, headerBytes), source.catalog.compressed, header)
      if (found.headerBytes !== headerBytes || JSON.stringify(found.header) !== JSON.stringify(header))
        throw disagrees()
      isChecked = true
    }
    yield chunk
  }
  if (!isChecked) throw disagrees()
}
