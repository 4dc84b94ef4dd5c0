import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Writable } from 'node:stream'
import { inRoot, SESSIONS } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import type { Chunks } from '../../system/chunks.js'
import { awaitedLater } from '../../system/concurrency.js'
import { PackError, withPath } from '../../system/errors.js'
import { flushFolder } from '../../system/flush.js'
import { futureRealFolder, isPortableName, resolveTyped, segmentsBeneath } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { rename } from '../../system/rename.js'
import { makeFolder, OutputFile } from '../../system/write.js'

export interface Output {
  /** Null for a stream. */
  path: string | null
  isFile: boolean
  /** Resolves to the number of bytes. A file shows only once `readBack` has accepted it, under a temporary name. */
  write(chunks: Chunks, readBack: (path: string) => Promise<void>): Promise<number>
}

async function pipe(
  chunks: Chunks,
  stream: Writable,
  options: { end: boolean; signal?: AbortSignal },
): Promise<number> {
  let size = 0
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      size += chunk.length
      yield chunk
    }
  }
  const { pipeline } = await import('node:stream/promises')
  try {
    await pipeline(counted(), stream, options)
  } catch (error) {
    throw withPath(error, msg('system.the-output'))
  }
  return size
}

function refuseExisting(path: string, overwrite: boolean): void {
  if (statOf(path) && !overwrite) throw new PackError('output-exists', msg('export.exists', { path }))
}

/** Other programs would fail to open a file under such a name. An archive is a tar, so `.tar` is true of it. */
function refuseMisleadingName(name: string): void {
  const stem = name.replace(/(?:\.tar)?\.(?:zip|7z|rar|t?gz|bz2|xz|zstd?|md|markdown|html?|txt|pdf|jsonl?)$/i, '')
  if (stem !== name) throw new PackError('usage', msg('tree.not-an-archive-name', { name, example: `${stem}.dshpack` }))
}

/** Checks the destination at once, so that nobody waits for an export that cannot be saved. */
export function outputTo(
  destination: string | Writable,
  root: string,
  { overwrite = false, signal, isArchive = true }: { overwrite?: boolean; signal?: AbortSignal; isArchive?: boolean },
): Output {
  if (typeof destination !== 'string')
    return { path: null, isFile: false, write: (chunks) => pipe(chunks, destination, { end: false, signal }) }
  const path = resolveTyped(destination)
  const found = statOf(path)
  if (found?.isDirectory() || /[\\/]$/.test(destination))
    throw new PackError('usage', msg('export.is-folder', { path, example: join(path, 'sessions.dshpack') }))
  if (segmentsBeneath(futureRealFolder(inRoot(root, SESSIONS)), futureRealFolder(dirname(path))))
    throw new PackError('usage', msg('export.among-sessions', { path }))
  // A device or a named pipe is written to, never replaced.
  if (found && !found.isFile())
    return { path, isFile: false, write: (chunks) => pipe(chunks, fs.createWriteStream(path), { end: true, signal }) }
  if (isArchive) refuseMisleadingName(basename(path))
  refuseExisting(path, overwrite)
  if (process.platform === 'win32' && !isPortableName(basename(path)))
    throw new PackError('usage', msg('export.bad-name', { name: basename(path) }))

  const write: Output['write'] = async (chunks, readBack) => {
    await makeFolder(dirname(path))
    const file = new OutputFile(join(dirname(path), `.${basename(path).slice(0, 60)}.${process.pid}-${Date.now()}.tmp`))
    let flushing: Promise<unknown> | undefined
    try {
      for await (const chunk of chunks) file.write(chunk)
      // Every byte is in the file from here on, so it is read while the disk works.
      flushing = awaitedLater(file.finish())
      await readBack(file.path)
      await flushing
      refuseExisting(path, overwrite)
      await rename(file.path, path)
    } catch (error) {
      const flushError = await flushing?.then(
        () => undefined,
        (cause: unknown) => cause,
      )
      await file.discard()
      throw flushError ?? error
    }
    await flushFolder(dirname(path))
    return file.size
  }
  return { path, isFile: true, write }
}
