import type { AttachmentRef } from '../dsh/attachments.js'
import type { LogFacts } from '../dsh/log/facts.js'
import type { OpenFile } from '../dsh/log/live-log.js'
import type { Text } from '../messages/message.js'
import type { Reading } from '../system/chunks.js'
import type { PackError } from '../system/errors.js'
import type { Job } from '../system/job.js'
import type { Catalog } from './catalog.js'

/** Sessions that can be read in any order. */
export interface Source {
  /** For messages. */
  readonly location: string
  catalog: Catalog
  /** Undefined if the file has gone since it was catalogued. */
  open(file: string): OpenFile | undefined
  openAttachment(ref: AttachmentRef): Promise<OpenFile | 'missing' | 'altered'>
  /** Known without decoding in an archive or a snapshot. */
  factsOf(file: string): LogFacts | undefined
}

/** An archive or a snapshot. Reading a file to its end throws `damaged(…)` if it is not as it was stored. */
export abstract class StoredSource implements Source {
  abstract readonly location: string
  abstract catalog: Catalog
  /** Reading it without `prepare` would cost a request for each range. */
  abstract readonly isRemote: boolean
  abstract open(file: string, reading?: Reading): OpenFile | undefined
  abstract factsOf(file: string): LogFacts | undefined
  abstract damaged(cause: Text): PackError
  abstract close(): void

  /** Gets ready to read what the catalog now lists. It may leave out, as problems, files that are found damaged. */
  prepare?(job: Job): Promise<void>
  /** Checks whatever must be whole before a restore counts, and has not been read yet. */
  checkUnread?(job: Job): Promise<void>

  openAttachment({ sha256 }: AttachmentRef): Promise<OpenFile | 'missing'> {
    return Promise.resolve(this.open(attachmentFile(sha256)) ?? 'missing')
  }
}

export function attachmentFile(sha256: string): string {
  return `attachments/${sha256}`
}
