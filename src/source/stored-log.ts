import { isDeepStrictEqual } from 'node:util'
import { readHeader } from '../dsh/header.js'
import type { LogCopy } from '../dsh/log-copy.js'
import { ChunkReader, collect } from '../system/chunks.js'
import { formatOf, type LogEntry } from './catalog.js'
import type { StoredSource } from './source.js'

/** A log of an archive or a snapshot. Reading it checks that its header is the one that the catalog claims. */
export function copyOfEntry(source: StoredSource, log: LogEntry): LogCopy {
  const { file, header, headerBytes, size } = log
  const format = formatOf(source.catalog, log)

  async function* read(): AsyncGenerator<Buffer> {
    const input = new ChunkReader(source.open(file)!.chunks)
    try {
      const start = await collect(input.take(headerBytes))
      if (!isDeepStrictEqual(await readHeader(start, format.compressed), { header, headerBytes }))
        throw source.damaged(`the header of ${file} disagrees with the manifest`)
      yield start
      yield* input.take()
    } finally {
      await input.close()
    }
  }
  return { ...format, header, headerBytes, size, read }
}
