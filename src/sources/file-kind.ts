// Tells a file by its first bytes, never by its name.
import { MAGIC_BYTES } from '../frames/scanner.js'
import { msg, type Text } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import { readAt, withFile } from '../system/read.js'
import { isEncrypted } from './archive/age.js'
import { MANIFEST } from './archive/format.js'
import { damagedArchive } from './archive/metadata.js'
import { TAR_BLOCK } from './archive/tar-index.js'

export type FileKind = 'archive' | 'age' | 'gzip' | 'zip' | 'tar' | 'log'

export const START_BYTES = TAR_BLOCK

/** 7z, RAR, xz and bzip2. */
const OTHER_PACKERS = /^(?:7z\xbc\xaf|Rar!|\xfd7zXZ|BZh)/

export function kindOf(start: Buffer): FileKind | undefined {
  const text = start.toString('latin1')
  if (text.startsWith(`${MANIFEST}\0`)) return 'archive'
  if (isEncrypted(start)) return 'age'
  if (text.startsWith('\x1f\x8b')) return 'gzip'
  if (text.startsWith('PK\x03\x04') || text.startsWith('PK\x05\x06')) return 'zip'
  if (text.startsWith('ustar', 257)) return 'tar'
  if (text.startsWith(MAGIC_BYTES.toString('latin1')) || /^(?:\xef\xbb\xbf)?\{/.test(text)) return 'log'
  return undefined
}

/** Whether a file holds other files. */
export function isContainer(path: string): boolean {
  const kind = kindOf(withFile(path, (fd) => readAt(fd, 0, START_BYTES)))
  return kind !== undefined && kind !== 'log'
}

export function unknownFile(location: Text, start: Buffer): PackError {
  const fail = (text: Text): PackError => new PackError('not-a-source', text)
  if (start.length === 0) return damagedArchive(location, msg('archive.empty'))
  if (start[0] === 0xff && start[1] === 0xfe) return fail(msg('archive.utf-16', { location }))
  if (start.includes('BEGIN AGE ENCRYPTED FILE')) return fail(msg('archive.armored', { location }))
  if (OTHER_PACKERS.test(start.toString('latin1'))) return fail(msg('tree.other-packer', { location }))
  return fail(msg('archive.not-one', { location }))
}

export function hasArchiveName(path: string): boolean {
  return /\.dshpack(?:\.age)?$/i.test(path)
}
