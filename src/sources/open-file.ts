// Opens one file, or a pipe, of whatever kind. What only other programs' files need is loaded only for them.
import fs from 'node:fs'
import { basename, dirname } from 'node:path'
import { msg, type Text } from '../messages/message.js'
import type { Chunks } from '../system/chunks.js'
import type { Job } from '../system/job.js'
import { readRange } from '../system/read.js'
import type { DecryptionOptions } from './archive/age.js'
import { ArchiveFile } from './archive/archive-file.js'
import { hasArchiveName } from './file-kind.js'
import type { OpenSource, Source } from './source.js'
import type { FileTree, TreeFile } from './tree/file-tree.js'
import { unwrap } from './unwrap.js'

export function openFile(input: string | Chunks, options: DecryptionOptions, job: Job): Promise<OpenSource> {
  return open(input, typeof input === 'string' ? input : msg('archive.piped'), options, job)
}

async function open(
  input: string | Chunks,
  location: Text,
  options: DecryptionOptions,
  job: Job,
  isNested = false,
): Promise<OpenSource> {
  const { fd, kind } = await unwrap(input, location, options, job)
  const close = (): void => fs.closeSync(fd)
  let nested: OpenSource
  try {
    if (kind === 'archive') return new ArchiveFile(fd, location)
    if (kind === 'log') return { source: await openLog(fd, input, location, job), close }
    const tree = await listFiles(kind, fd, location, job)
    const archive = isNested ? undefined : loneArchiveIn(tree)
    if (!archive) return { source: await (await import('./tree/tree-source.js')).sourceOfTree(tree, job), close }
    nested = await open(archive.read(), location, options, job, true)
  } catch (error) {
    close()
    throw error
  }
  close()
  return nested
}

async function listFiles(kind: 'zip' | 'tar', fd: number, location: Text, job: Job): Promise<FileTree> {
  if (kind === 'zip') return (await import('./tree/zip-tree.js')).zipTree(fd, location, job)
  return (await import('./tree/tar-tree.js')).tarTree(fd, location, job)
}

/** People zip an archive to get it past a mail or chat program. */
function loneArchiveIn({ files: [file, ...others] }: FileTree): TreeFile | undefined {
  return file && others.length === 0 && hasArchiveName(file.path) ? file : undefined
}

async function openLog(fd: number, input: string | Chunks, location: Text, job: Job): Promise<Source> {
  const [{ sourceOfLog }, { filesNear }] = await Promise.all([
    import('./tree/tree-source.js'),
    import('./tree/folder-tree.js'),
  ])
  const { size, mtimeMs } = fs.fstatSync(fd)
  const file: TreeFile = {
    path: typeof input === 'string' ? basename(input) : '-',
    size,
    modifiedAt: Math.round(mtimeMs),
    identity: '',
    read: (reading) => readRange(fd, 0, size, reading),
  }
  return sourceOfLog(location, file, typeof input === 'string' ? await filesNear(dirname(input), job) : [], job)
}
