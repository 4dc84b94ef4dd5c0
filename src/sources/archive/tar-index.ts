// tar-stream cannot seek, and restore needs entries in any order, so their headers are walked here.
import fs from 'node:fs'
import { msg, type Text } from '../../messages/message.js'
import { readAt } from '../../system/read.js'

export const TAR_BLOCK = 512

export interface TarEntry {
  name: string
  offset: number
  size: number
}

const TYPES: Record<string, Text> = {
  '1': msg('archive.hard-link'),
  '2': msg('archive.symbolic-link'),
  '5': msg('archive.folder'),
}
const ZEROS = Buffer.alloc(2 * TAR_BLOCK)

function paddingAfter(size: number): number {
  return -size & (TAR_BLOCK - 1)
}

function isZero(bytes: Buffer): boolean {
  return ZEROS.compare(bytes, 0, bytes.length, 0, bytes.length) === 0
}

function textAt(header: Buffer, start: number, length: number): string {
  let end = start
  while (end < start + length && header[end] !== 0) end++
  return end === start ? '' : header.toString('utf8', start, end)
}

/** The sum counts the checksum's own field as spaces. */
function hasRightChecksum(header: Buffer): boolean {
  const field = header.toString('latin1', 148, 156)
  let total = 0
  for (let at = 0; at < TAR_BLOCK; at++) total += header.readUInt8(at)
  for (let at = 148; at < 156; at++) total += 32 - header.readUInt8(at)
  return /^[0-7]{6}(?: \0|\0 )$/.test(field) && parseInt(field, 8) === total
}

/** The regular files of a ustar archive, in order. Any other entry, and any stray byte, throws `damaged(cause)`. */
export function* tarEntries(fd: number, damaged: (cause: Text) => Error): Generator<TarEntry> {
  const buffer = Buffer.allocUnsafe(2 * TAR_BLOCK)
  for (let end = 0; ;) {
    const padding = paddingAfter(end)
    const offset = end + padding + TAR_BLOCK
    const gap = readAt(fd, end, padding + TAR_BLOCK, buffer)
    const header = gap.subarray(padding)
    if (header.length < TAR_BLOCK) throw damaged(msg('archive.truncated'))
    if (!isZero(gap.subarray(0, padding))) throw damaged(msg('archive.bad-padding', { end }))
    if (header[0] === 0 && isZero(header)) return checkEnd(fd, offset, damaged)
    if (!hasRightChecksum(header)) throw damaged(msg('archive.bad-tar-header', { offset: offset - TAR_BLOCK }))

    const prefix = textAt(header, 345, 155)
    const name = (prefix && `${prefix}/`) + textAt(header, 0, 100)
    const type = textAt(header, 156, 1) || '0'
    const size = parseInt(textAt(header, 124, 12), 8)
    if (type !== '0' || !(size >= 0))
      throw damaged(msg('archive.entry-not-file', { name, type: TYPES[type] ?? msg('archive.not-a-file') }))
    yield { name, offset, size }
    end = offset + size
  }
}

/** tar pads its output to a whole record, so more zeros may follow the two blocks that end it. */
function checkEnd(fd: number, offset: number, damaged: (cause: Text) => Error): void {
  const MAX_RECORD_BYTES = 1024 * 1024
  const rest = readAt(fd, offset, Math.min(MAX_RECORD_BYTES, fs.fstatSync(fd).size - offset))
  if (rest.length < TAR_BLOCK) throw damaged(msg('archive.truncated'))
  if (rest.length === MAX_RECORD_BYTES || rest.some((byte) => byte !== 0)) throw damaged(msg('archive.trailing-bytes'))
}
