// What can be wrong with any JSON file that DSH reads at its start.
import { isUtf8 } from 'node:buffer'
import * as z from 'zod/mini'
import { setFile } from '../../changes/plan.js'
import { STORAGES } from '../../dsh/layout.js'
import { hasByteOrderMark, parserOf, readStorageFile, type StorageFile } from '../../dsh/storage/storage-file.js'
import { msg, type Text } from '../../messages/message.js'
import type { Examination } from './examination.js'
import { type Severity, UNREADABLE_FIX } from './finding.js'

const BYTE_ORDER_MARK_BYTES = 3
/** Beside the registry and the cache. Other files in the folder are not DSH's, or not known to be. */
const OTHER_UNITS = ['message_feedback', 'schedule']

/** Reports the file's fault, and quarantines a copy if it does not parse. Returns whether it must be written again. */
export async function checkStorageFile(
  exam: Examination,
  file: StorageFile<unknown>,
  severity: Severity,
  fix: Text,
): Promise<boolean> {
  const { path, fault } = file
  if (fault && !file.bytes) {
    exam.unrepairable({
      code: 'unreadable-storage',
      severity,
      path,
      message: msg('common.fault-of', { path, reason: fault }),
      fix: UNREADABLE_FIX,
    })
    return false
  }
  if (fault) {
    const advice = isUtf8(file.bytes!) ? fix : msg('doctor.fix-other-encoding', { fix })
    exam.repairable({
      code: 'bad-storage',
      severity,
      path,
      message: msg('doctor.damaged-file', { path, reason: fault }),
      fix: advice,
    })
    exam.groups.push({ steps: await exam.quarantine(path) })
  } else if (hasByteOrderMark(file))
    exam.repairable({
      code: 'byte-order-mark',
      severity,
      path,
      message: msg('doctor.byte-order-mark', { path }),
      fix: msg('doctor.fix-remove'),
    })
  return !!fault || hasByteOrderMark(file)
}

export async function checkOtherStorages(exam: Examination): Promise<void> {
  const { path: root } = exam.state
  for (const unit of OTHER_UNITS) {
    const file = readStorageFile(
      root,
      `${STORAGES}/${unit}.json`,
      parserOf(z.object({ unit: z.object({ name: z.string() }) })),
    )
    // 0.2 keeps feedback in the logs, and starts without its reminders.
    const severity = unit === 'message_feedback' ? exam.stopsOnly('0.1') : 'cosmetic'
    if (await checkStorageFile(exam, file, severity, msg('doctor.fix-storage')))
      exam.groups.push({
        steps: [setFile(root, file.path, file.fault ? undefined : file.bytes!.subarray(BYTE_ORDER_MARK_BYTES))],
      })
  }
}
