import type { DecryptionOptions } from '../../sources/archive/age.js'
import { openArchive } from '../../sources/archive/open.js'
import { attachmentFile } from '../../sources/catalog/catalog.js'
import { storedAttachment } from '../../sources/catalog/from-catalog.js'
import { reportStored } from '../../sources/problems.js'
import { logsOf } from '../../sources/source.js'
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
    const archive = await openArchive(input, options, job)
    try {
      const { source, entries } = archive
      reportStored(source, job)
      await checkStoredLogs(logsOf(source), (cause) => archive.damaged(cause), options.deep ?? false, job)
      for (const { file: name, facts } of entries.values()) {
        const [, sha256] = name.split(attachmentFile(''))
        const file = sha256 ? storedAttachment(sha256, archive) : archive.find(name)
        if (file && !facts) await asProblem(job, { path: name }, () => job.drain(file.read()))
      }
      Object.assign(checked, { files: entries.size, size: sum(entries.values(), ({ size }) => size) })
    } finally {
      archive.close()
    }
  })
  return checked
}
