import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { inRoot, SESSIONS } from '../dsh/layout.js'
import { type Chunks, concat } from '../system/chunks.js'
import { PackError } from '../system/errors.js'
import { futureRealFolder, isPortableName, resolveTyped, segmentsBeneath } from '../system/paths.js'
import { statOf } from '../system/read.js'
import { makeFolder, writeAtomically } from '../system/write.js'

export interface Output {
  /** Null for a stream. */
  path: string | null
  write(chunks: Chunks): Promise<void>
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
    return { path: null, write: (chunks) => pipeline(concat(chunks), destination, { end: false, signal }) }
  const path = resolveTyped(destination)
  const found = statOf(path)
  if (found?.isDirectory() || /[\\/]$/.test(destination))
    throw new PackError('usage', `${path} is a folder.`, `Name a file, such as ${join(path, 'sessions.dshpack')}.`)
  if (segmentsBeneath(futureRealFolder(inRoot(root, SESSIONS)), futureRealFolder(dirname(path))))
    throw new PackError('usage', `${path} is among DSH's own session files.`, 'Save the archive somewhere else.')
  // A device or a named pipe is written to, never replaced.
  if (found && !found.isFile())
    return { path, write: (chunks) => pipeline(concat(chunks), fs.createWriteStream(path), { signal }) }
  refuseExisting(path, overwrite)
  if (process.platform === 'win32' && !isPortableName(basename(path)))
    throw new PackError(
      'usage',
      `Windows cannot name a file ${basename(path)}.`,
      'Leave out : and other special characters.',
    )

  async function* thenCheckAgain(chunks: Chunks): AsyncGenerator<Buffer> {
    yield* chunks
    refuseExisting(path, overwrite)
  }
  const write = async (chunks: Chunks): Promise<void> => {
    await makeFolder(dirname(path))
    await writeAtomically(
      path,
      thenCheckAgain(chunks),
      join(dirname(path), `.${basename(path).slice(0, 60)}.${process.pid}-${Date.now()}.tmp`),
    )
  }
  return { path, write }
}
