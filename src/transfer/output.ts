import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Writable } from 'node:stream'
import { inRoot, SESSIONS } from '../dsh/layout.js'
import type { Chunks } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import { futureRealFolder, isPortableName, resolveTyped, segmentsBeneath } from '../system/paths.js'
import { statOf } from '../system/read.js'
import { makeFolder, writeAtomically } from '../system/write.js'

export interface Output {
  /** Null for a stream. */
  path: string | null
  /** Resolves to the number of bytes. */
  write(chunks: Chunks): Promise<number>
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
  await (await import('node:stream/promises')).pipeline(counted(), stream, options)
  return size
}

function refuseExisting(path: string, overwrite: boolean): void {
  if (statOf(path) && !overwrite)
    throw new PackError('output-exists', `${path} already exists.`, 'Choose another name, or add --overwrite.')
}

/** Checks the destination at once, so that nobody waits for an export that cannot be saved. */
export function outputTo(
  destination: string | Writable,
  root: string,
  { overwrite = false, signal }: { overwrite?: boolean; signal?: AbortSignal },
): Output {
  if (typeof destination !== 'string')
    return { path: null, write: (chunks) => pipe(chunks, destination, { end: false, signal }) }
  const path = resolveTyped(destination)
  const found = statOf(path)
  if (found?.isDirectory() || /[\\/]$/.test(destination))
    throw new PackError('usage', `${path} is a folder.`, `Name a file, such as ${join(path, 'sessions.dshpack')}.`)
  if (segmentsBeneath(futureRealFolder(inRoot(root, SESSIONS)), futureRealFolder(dirname(path))))
    throw new PackError('usage', `${path} is among DSH's own session files.`, 'Save the archive somewhere else.')
  // A device or a named pipe is written to, never replaced.
  if (found && !found.isFile())
    return { path, write: (chunks) => pipe(chunks, fs.createWriteStream(path), { end: true, signal }) }
  refuseExisting(path, overwrite)
  if (process.platform === 'win32' && !isPortableName(basename(path)))
    throw new PackError(
      'usage',
      `Windows cannot name a file ${basename(path)}.`,
      'Leave out : and other special characters.',
    )

  const write = async (chunks: Chunks): Promise<number> => {
    const temporary = join(dirname(path), `.${basename(path).slice(0, 60)}.${process.pid}-${Date.now()}.tmp`)
    await makeFolder(dirname(path))
    return (await writeAtomically(path, chunks, { temporary, confirm: () => refuseExisting(path, overwrite) })).size
  }
  return { path, write }
}
