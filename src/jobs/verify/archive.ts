import { msg } from '../../messages/message.js'
import type { DecryptionOptions } from '../../sources/archive/age.js'
import { openArchive } from '../../sources/archive/open.js'
import { sha256Of } from '../../dsh/attachments.js'
import { logsOf } from '../../sources/catalog.js'
import { reportStored } from '../../sources/problems.js'
import { attachmentFile } from '../../sources/source.js'
import type { Chunks } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import type { Checked } from './checked.js'
import { asProblem, checkStoredLogs } from './stored-logs.js'

export async function verifyArchive(
  input: string | Chunks,
  options: DecryptionOptions & { deep?: boolean },
  job: Job,
): Promise<Checked> {
  const checked: Checked = { path: typeof input === 'string' ? input : '-', kind: 'archive', files: 0, size: 0 }
  await asProblem(job, { path: checked.path }, async () => {
    const source = await openArchive(input, options, job)
    try {
      reportStored(source, job)
      await checkStoredLogs(source, logsOf(source.catalog), options.deep ?? false, job)
      for (const { file, facts } of source.entries.values()) {
        if (facts) continue
        await asProblem(job, { path: file }, async () => {
          const name = attachmentFile(await sha256Of(job.track(source.open(file)!.chunks)))
          if (file.startsWith(attachmentFile('')) && file !== name)
            throw source.damaged(msg('verify.wrong-content', { file }))
        })
      }
      Object.assign(checked, { files: source.entries.size, size: sum(source.entries.values(), ({ size }) => size) })
    } finally {
      source.close()
    }
  })
  return checked
}
