// A file of a tree may hold turns and still not be taken as a log. The user has to know.
import { posix } from 'node:path'
import { constants, gunzipSync } from 'node:zlib'
import { isPassingFile, SESSIONS } from '../../dsh/layout.js'
import { MAX_HEADER_BYTES } from '../../dsh/log/header.js'
import { decodeText } from '../../frames/decode.js'
import { MAGIC_BYTES } from '../../frames/scanner.js'
import { msg, type Text } from '../../messages/message.js'
import { type Chunks, startOf } from '../../system/chunks.js'
import { attempt } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { hasArchiveName, kindOf } from '../file-kind.js'
import { isAttached, type TreeFile } from './file-tree.js'
import { orLeftOut } from './left-out.js'

/** It holds any header, and unpacks to 4 MiB at most. */
const GZIP_START_BYTES = 4096
const EXPORTED_ZIP = /^dsh-session-.*\.zip$/i
const START_OF_HEADER = /^\W*"type"\s*:\s*"session".*"createdAt"/

/** Only these files are opened, since a folder that is named as a source may be a whole disk. */
function isWorthALook({ path, link }: TreeFile): boolean {
  const name = posix.basename(path)
  if (link !== undefined || isAttached(path) || isPassingFile(name)) return false
  return path.startsWith(`${SESSIONS}/`) || /\.jsonl\b/i.test(name) || isPackedSource(name)
}

function isPackedSource(name: string): boolean {
  return hasArchiveName(name) || EXPORTED_ZIP.test(name)
}

/** Each of these files that holds a log is a problem. */
export async function reportPassedOver(files: TreeFile[], job: Job): Promise<void> {
  const reported = new Set(job.problems.map(({ path }) => path))
  for (const file of files) {
    if (!isWorthALook(file) || reported.has(file.path)) continue
    const message = await orLeftOut(file, job, () => describeLogIn(file))
    if (message) job.problems.push({ code: 'unreadable-log', path: file.path, message })
    await job.advance()
  }
}

/** Undefined if the file holds no log. */
async function describeLogIn(file: TreeFile): Promise<Text | undefined> {
  const { path } = file
  if (isPackedSource(posix.basename(path))) return msg('tree.packed-source', { path })
  const start = await startOf(file.read(), MAX_HEADER_BYTES)
  if (kindOf(start) === 'gzip') {
    const unpacked = gunzipStart(start)
    return isHeader(await textOf(unpacked, () => [unpacked])) ? msg('tree.gzipped-log', { path }) : undefined
  }
  const text = await textOf(start, () => file.read())
  if (isHeader(text)) return msg('tree.odd-log', { path })
  // UTF-16 has a zero byte beside each ASCII letter, in either byte order.
  return isHeader(text.replaceAll('\0', '')) ? msg('tree.utf-16-log', { path }) : undefined
}

function gunzipStart(start: Buffer): Buffer {
  const packed = start.subarray(0, GZIP_START_BYTES)
  return attempt(() => gunzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH })) ?? Buffer.alloc(0)
}

/** The first text of a file that begins with `start`, compressed or not. */
async function textOf(start: Buffer, read: () => Chunks): Promise<string> {
  const isCompressed = start.subarray(0, MAGIC_BYTES.length).equals(MAGIC_BYTES)
  const text = isCompressed ? await startOf(decodeText(read()), MAX_HEADER_BYTES) : start
  return text.toString('latin1', 0, MAX_HEADER_BYTES)
}

function isHeader(text: string): boolean {
  return START_OF_HEADER.test(text)
}
