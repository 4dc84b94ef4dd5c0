import fs from 'node:fs'
import { Readable } from 'node:stream'
import { crc32 } from 'node:zlib'
import yauzl, { type Entry, type ZipFile } from 'yauzl'
import { msg, type Text } from '../../messages/message.js'
import { collect } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import { noteAllocation } from '../../system/garbage.js'
import type { Job } from '../../system/job.js'
import { readRange } from '../../system/read.js'
import { damagedArchive } from '../archive/metadata.js'
import { decodeName } from './entry-name.js'
import { asDamage, checkUnpackedSize, FileTree, pathOfEntry, type TreeFile } from './file-tree.js'

const UTF8_FLAG = 0x800
const UNICODE_PATH_FIELD = 0x7075
const MADE_ON_UNIX = 3
const MAX_LINK_BYTES = 4096
const { S_IFMT, S_IFLNK, S_IXUSR } = fs.constants

/** Reads synchronously, so that no read is under way when the file's owner closes it. */
class RangeReader extends yauzl.RandomAccessReader {
  readonly #fd: number

  constructor(fd: number) {
    super()
    this.#fd = fd
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(readRange(this.#fd, start, end), { objectMode: false })
  }
}

/** Lists a ZIP. A file is inflated whenever it is read, and held to its stated size and checksum. */
export async function zipTree(fd: number, location: Text, job: Job): Promise<FileTree> {
  const tree = new FileTree(location)
  const { size } = fs.fstatSync(fd)
  let unpacked = 0
  try {
    const options = { autoClose: false, decodeStrings: false }
    const zip = await yauzl.fromRandomAccessReaderPromise(new RangeReader(fd), size, options)
    for await (const entry of zip.eachEntry()) {
      unpacked += entry.uncompressedSize
      checkUnpackedSize(location, unpacked, size)
      const name = nameOf(entry)
      if (!/[\\/]$/.test(name)) tree.add(await fileOf(zip, entry, pathOfEntry(location, name), location))
      await job.advance()
    }
  } catch (error) {
    throw asDamage(error, location)
  }
  return tree
}

function isFromUnix({ versionMadeBy }: Entry): boolean {
  return versionMadeBy >> 8 === MADE_ON_UNIX
}

function nameOf(entry: Entry): string {
  const { generalPurposeBitFlag: flags, fileNameRaw, extraFields } = entry
  const isStated = (flags & UTF8_FLAG) !== 0 || extraFields.some(({ id }) => id === UNICODE_PATH_FIELD)
  if (isStated) return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false)
  return decodeName(fileNameRaw, { isFromWindows: !isFromUnix(entry) })
}

async function fileOf(zip: ZipFile, entry: Entry, path: string, location: Text): Promise<TreeFile> {
  if (entry.isEncrypted()) throw new PackError('not-a-source', msg('tree.zip-encrypted', { location }))
  if (!entry.canDecodeFileData()) throw new PackError('not-a-source', msg('tree.zip-method', { location, path }))
  const mode = isFromUnix(entry) ? entry.externalFileAttributes >>> 16 : 0
  const file: TreeFile = {
    path,
    size: entry.uncompressedSize,
    modifiedAt: entry.getLastModDate().getTime(),
    identity: String(entry.relativeOffsetOfLocalHeader),
    executable: (mode & S_IXUSR) !== 0,
    read: () => inflate(zip, entry, path, location),
  }
  if ((mode & S_IFMT) !== S_IFLNK) return file
  const link = file.size <= MAX_LINK_BYTES ? (await collect(file.read())).toString() : ''
  return { ...file, size: 0, link, read: () => [] }
}

async function* inflate(zip: ZipFile, entry: Entry, path: string, location: Text): AsyncGenerator<Buffer> {
  let crc = 0
  try {
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      crc = crc32(chunk, crc)
      noteAllocation(chunk.length)
      yield chunk
    }
  } catch (error) {
    throw asDamage(error, location)
  }
  if (crc !== entry.crc32) throw damagedArchive(location, msg('tree.bad-checksum', { path }))
}
