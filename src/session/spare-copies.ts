// Copies of a log under a name that DSH does not look at, as sync and repair tools leave them.
import { type Header, MAX_HEADER_BYTES, readHeader } from '../dsh/log/header.js'
import { type AnyLog, Log, makeLog } from '../dsh/log/log.js'
import { holdsTurnsOf, readWorkMarks, type WorkMarks } from '../dsh/log/work-marks.js'
import { collect, slice, startOf } from '../system/chunks.js'
import type { SourceFile } from '../system/source-file.js'
import { isSystemError } from '../system/system-errors.js'
import { encodeLines } from './patch.js'

/** The file as a log, if it starts with a header of this session. */
export async function spareLogOf(file: SourceFile, session: string): Promise<Log | undefined> {
  const log = await logByContent(file)
  return log?.header.id === session ? log : undefined
}

/** The file as a log, if it starts with a header. Its name and encoding do not matter. */
export async function logByContent(file: SourceFile): Promise<Log | undefined> {
  const start = await startOfFile(file)
  for (const compressed of [true, false]) {
    const { header, headerBytes = 0 } = await readHeader(start, compressed)
    if (!header) continue
    const { path, size } = file
    return new Log<Header>({
      path,
      size,
      header,
      headerBytes,
      compressed,
      version: header.version,
      read: (reading) => file.read(reading),
    })
  }
  return undefined
}

/** Empty for a file that cannot be read, which whatever copies it will report. */
async function startOfFile(file: SourceFile): Promise<Buffer> {
  try {
    // A stored file is read to its end, where its checksum is, so that a rotten log cannot pass for another file.
    return await (file.stats
      ? startOf(file.read(), MAX_HEADER_BYTES)
      : collect(slice(file.read(), 0, MAX_HEADER_BYTES)))
  } catch (error) {
    if (isSystemError(error)) return Buffer.alloc(0)
    throw error
  }
}

/** Whether one of the logs has every turn of these marks. */
export async function areTurnsHeld(marks: WorkMarks, logs: AnyLog[]): Promise<boolean> {
  for (const log of logs.toReversed()) if (holdsTurnsOf(await readWorkMarks(log), marks)) return true
  return false
}

/** The file as a log in the encoding of a session's `logs`, if it is a whole copy with turns that they lack. */
export async function copyWithFurtherTurns(file: SourceFile, logs: Log[]): Promise<Log | undefined> {
  const [first] = logs
  const spare = first && (await spareLogOf(file, first.header.id))
  if (!spare) return undefined
  const marks = await readWorkMarks(spare)
  if (marks.facts.fault || (await areTurnsHeld(marks, logs))) return undefined
  const { compressed } = first
  if (spare.compressed === compressed) return spare
  return makeLog(spare.path, spare.header, compressed, () => encodeLines(spare.text(), compressed))
}
