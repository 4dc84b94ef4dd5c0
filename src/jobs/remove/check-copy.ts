import { filesOfAttachment } from '../../changes/unused-attachments.js'
import { inRoot } from '../../dsh/layout.js'
import { LogFile } from '../../dsh/log-file.js'
import { hasHeader } from '../../dsh/log/log.js'
import { msg } from '../../messages/message.js'
import { withSource } from '../../sources/open-source.js'
import { logKey } from '../../sources/repository/format/snapshot.js'
import { logsOf, narrow } from '../../sources/source.js'
import { commonLength } from '../../system/chunks.js'
import { keyBy } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { readFile, statOf } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'
import type { PlannedRemoval } from './plan-removal.js'

/** Opens the copy as a restore would, and compares it with every file that is to go, byte for byte. */
export async function checkCopy(
  root: string,
  place: { source: string; snapshot: string | undefined },
  { ids, files, attachments, size }: PlannedRemoval,
  job: Job,
): Promise<void> {
  const lacks = (path: string): PackError =>
    new PackError('bad-copy', msg('remove.copy-lacks', { into: place.source, path: inRoot(root, path) }))
  const expectSame = async (path: string, copy: SourceFile | undefined): Promise<void> => {
    const length = statOf(inRoot(root, path))?.size
    if (!copy || copy.size !== length) throw lacks(path)
    if ((await commonLength(job.track(copy.read()), readFile(inRoot(root, path)))) !== length) throw lacks(path)
  }

  await withSource(place, job, async (whole) => {
    const sessions = whole.sessions.filter(({ id }) => ids.has(id))
    const chosen = narrow(whole, sessions, [])
    const copy = (await chosen.withoutRot?.(chosen, job)) ?? chosen
    const copies = new Map<string, SourceFile>(copy.files.map(({ path, file }) => [path, file]))
    const logs = keyBy(logsOf(copy), logKey)
    job.begin('Comparing', size)
    for (const file of files)
      await expectSame(
        file.path,
        file instanceof LogFile && hasHeader(file) ? logs.get(logKey(file)) : copies.get(file.path),
      )
    for (const ref of attachments) {
      const found = await copy.attachment(ref)
      for (const path of filesOfAttachment(root, ref.sha256))
        await expectSame(path, typeof found === 'string' ? undefined : found)
    }
  })
}
