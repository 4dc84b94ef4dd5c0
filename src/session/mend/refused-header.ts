import type { DshVersion } from '../../dsh/dsh-version.js'
import { NEWEST_KNOWN_VERSION } from '../../dsh/layout.js'
import { type HeaderRefusal, refusalOf } from '../../dsh/log/header-rules.js'
import type { Log } from '../../dsh/log/log.js'
import { msg } from '../../messages/message.js'
import { startOf } from '../../system/chunks.js'

const BYTE_ORDER_MARK = Buffer.from('\ufeff')

/** By the header's keys, and by the mark that an editor puts before a plain log, which we read past and DSH does not. */
export async function headerRefusalIn(log: Log, dsh: DshVersion): Promise<HeaderRefusal | undefined> {
  const refusal = refusalOf(log.header, dsh)
  if (refusal || log.compressed || log.version > NEWEST_KNOWN_VERSION) return refusal
  const start = await startOf(log.read(), BYTE_ORDER_MARK.length)
  return start.equals(BYTE_ORDER_MARK) ? { cause: msg('dsh.byte-order-mark'), stopsDsh: false } : undefined
}
