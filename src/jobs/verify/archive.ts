import type { DecryptionOptions } from '../../sources/archive/age.js'
import { ArchiveFile } from '../../sources/archive/archive-file.js'
import { attachmentFile } from '../../sources/catalog/catalog.js'
import { storedAttachment } from '../../sources/catalog/from-catalog.js'
import { attachmentUses } from '../../sources/describe.js'
import { openFile } from '../../sources/open-file.js'
import { attachmentProblem, reportStored } from '../../sources/problems.js'
import { filesOf, logsOf, type Source } from '../../sources/source.js'
import type { Chunks } from '../../system/chunks.js'
import { sum } from '../../system/collections.js'
import type { Job } from '../../system/job.js'
import type { Checked } from './checked.js'
import { asProblem, checkStoredLogs } from './stored-logs.js'

type Totals = Pick<Checked, 'files' | 'size'>

export async function verifyArchive(
  input: string | Chunks,
  options: DecryptionOptions & { deep?: boolean },
  job: Job,
): Promise<Checked> {
  const checked: Checked = { path: typeof input === 'string' ? input : '-', kind: 'archive', files: 0, size: 0 }
  const { deep = false } = options
  await asProblem(job, { path: checked.path }, async () => {
    const opened = await openFile(input, options, job)
    try {
      const totals =
        opened instanceof ArchiveFile ? checkArchive(opened, deep, job) : checkFiles(opened.source, deep, job)
      Object.assign(checked, await totals)
    } finally {
      opened.close()
    }
  })
  return checked
}

async function checkArchive(archive: ArchiveFile, deep: boolean, job: Job): Promise<Totals> {
  const { source, entries } = archive
  reportStored(source, job)
  await checkStoredLogs(logsOf(source), (cause) => archive.damaged(cause), deep, job)
  for (const { file: name, facts } of entries.values()) {
    const [, sha256] = name.split(attachmentFile(''))
    const file = sha256 ? storedAttachment(sha256, archive) : archive.find(name)
    if (file && !facts) await asProblem(job, { path: name }, () => job.drain(file.read()))
  }
  return { files: entries.size, size: sum(entries.values(), ({ size }) => size) }
}

/** A ZIP or a tar records nothing about its logs, so they are decoded even if the check is not deep. */
async function checkFiles(found: Source, deep: boolean, job: Job): Promise<Totals> {
  const source = (await found.withoutRot?.(found, job)) ?? found
  if (deep) for (const log of logsOf(source)) await log.scan({ thorough: true, job })
  reportStored(source, job)
  for (const { session, ref } of attachmentUses(source))
    if ((await source.attachment(ref)) === 'altered') job.problems.push(attachmentProblem(session, ref, 'altered'))
  const files = filesOf(found)
  return { files: files.length, size: sum(files, ({ size }) => size) }
}
