// DSH may write to a file, and the user may delete or replace one, between its being found and its being copied.
import { inRoot } from '../../dsh/layout.js'
import { LogFile } from '../../dsh/log-file.js'
import { type HeldFile, openLiveLog } from '../../dsh/log/live-log.js'
import { hasHeader, type Log, startsWithHeader } from '../../dsh/log/log.js'
import { msg } from '../../messages/message.js'
import { type Chunks, collect } from '../../system/chunks.js'
import { hasCode, reasonOf } from '../../system/errors.js'
import { isSameFile } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'
import { isSystemError } from '../../system/system-errors.js'
import { UnreadableFile } from '../copy/unreadable-file.js'

export async function holdFile(root: string, file: SourceFile): Promise<HeldFile> {
  try {
    const live = openLiveLog(inRoot(root, file.path))
    const isUnchanged = live.stats !== undefined && file.stats !== undefined && isSameFile(live.stats, file.stats)
    if (!isUnchanged && file instanceof LogFile && hasHeader(file)) await expectHeader(live, file)
    return { ...live, read: (start, end) => guarded(live.read(start, end)) }
  } catch (error) {
    throw asFaultOfFile(error)
  }
}

/** Usually a log that has changed has only grown. */
async function expectHeader(live: HeldFile, log: Log): Promise<void> {
  const start = await collect(live.read(0, Math.min(log.headerBytes, live.size)))
  if (!(await startsWithHeader(start, log))) throw new UnreadableFile('log-changed', msg('sources.replaced'))
}

/** Bytes that are in memory already cannot fail. */
function guarded(chunks: Chunks): Chunks {
  return Array.isArray(chunks) ? chunks : withFaultsOfFile(chunks)
}

async function* withFaultsOfFile(chunks: Chunks): AsyncGenerator<Buffer> {
  try {
    yield* chunks
  } catch (error) {
    throw asFaultOfFile(error)
  }
}

export function asFaultOfFile(error: unknown): unknown {
  if (error instanceof UnreadableFile) return error
  if (hasCode(error, 'ENOENT', 'ENOTDIR')) return new UnreadableFile('vanished-log', msg('sources.vanished'))
  if (hasCode(error, 'log-changed')) return new UnreadableFile('log-changed', msg('sources.replaced'))
  if (!isSystemError(error)) return error
  return new UnreadableFile('unreadable-log', msg('sources.unreadable', { reason: reasonOf(error) }))
}
