import fs from 'node:fs'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { extract, type Header } from 'tar-stream'
import { msg, type Text } from '../../messages/message.js'
import { awaitedLater } from '../../system/concurrency.js'
import type { Job } from '../../system/job.js'
import { readAt, readRange } from '../../system/read.js'
import { damagedArchive } from '../archive/metadata.js'
import { TAR_BLOCK } from '../archive/tar-index.js'
import { decodeName } from './entry-name.js'
import { asDamage, FileTree, pathOfEntry, type TreeFile } from './file-tree.js'

/** Lists a tar that another program made. Its files are read where they lie. */
export async function tarTree(fd: number, location: Text, job: Job): Promise<FileTree> {
  const tree = new FileTree(location)
  const { size } = fs.fstatSync(fd)
  // Latin-1 gives the names byte for byte.
  const entries = extract({ filenameEncoding: 'latin1' } as Parameters<typeof extract>[0])
  let end = 0
  job.begin('Reading', size)
  try {
    const input = Readable.from(job.track(readRange(fd, 0, size)), { objectMode: false })
    const reading = awaitedLater(pipeline(input, entries as unknown as NodeJS.WritableStream))
    for await (const entry of entries) {
      const start = entry.offset + TAR_BLOCK
      const file = fileOf(entry.header, fd, start, tree)
      if (file) tree.add(file)
      end = start + entry.header.size
      entry.resume()
    }
    await reading
  } catch (error) {
    throw asDamage(error, location)
  }
  // Without its closing block, a tar that was cut between two entries would pass for whole.
  if (readAt(fd, end, TAR_BLOCK).length < TAR_BLOCK) throw damagedArchive(location, msg('archive.truncated'))
  return tree
}

function textIn(header: Header, field: 'name' | 'linkname'): string {
  const pax = header.pax as { path?: string; linkpath?: string } | null
  const stated = field === 'name' ? pax?.path : pax?.linkpath
  return stated ?? decodeName(Buffer.from(header[field] ?? '', 'latin1'))
}

/** Undefined for a folder, a device and the like. */
function fileOf(header: Header, fd: number, start: number, tree: FileTree): TreeFile | undefined {
  const { type, size, mtime, mode } = header
  const path = pathOfEntry(tree.location, textIn(header, 'name'))
  const about = { path, modifiedAt: mtime.getTime(), identity: String(start) }
  if (type === 'symlink') return { ...about, size: 0, link: textIn(header, 'linkname'), read: () => [] }
  if (type === 'link') {
    const first = tree.at(pathOfEntry(tree.location, textIn(header, 'linkname')))
    return first && { ...first, path }
  }
  if (type !== 'file' && type !== 'contiguous-file') return undefined
  const executable = (mode & fs.constants.S_IXUSR) !== 0
  return { ...about, size, executable, read: (reading) => readRange(fd, start, start + size, reading) }
}
