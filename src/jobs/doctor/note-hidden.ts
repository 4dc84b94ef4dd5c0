// Sound sessions that DSH does not show. There is nothing to repair, but the user would look for them in vain.
import type { LogFile } from '../../dsh/log-file.js'
import { isSubagent } from '../../dsh/log/header.js'
import { knowsFormat } from '../../dsh/verdicts.js'
import { msg } from '../../messages/message.js'
import { idOfFile } from '../../session/group.js'
import { unique } from '../../system/collections.js'
import type { Examination } from './examination.js'
import type { CheckedSession } from './session.js'

export function noteLaterFormats({ state, dsh, job }: Examination): void {
  const originals = new Set(state.logs.filter(({ version }) => version === 0).map(({ folder }) => folder))
  const isMendedCopy = ({ version, folder }: LogFile): boolean => version === 1 && originals.has(folder)
  const later = state.logs.filter((log) => !knowsFormat(dsh, log.version) && !isMendedCopy(log))
  const [example] = later
  if (!example) return
  const values = { dsh, count: unique(later.map(idOfFile)).length, path: example.path }
  job.notes.push(msg(dsh === '0.1' ? 'doctor.later-logs-hidden' : 'doctor.later-sessions-hidden', values))
}

export function noteFolderless(exam: Examination, sessions: CheckedSession[]): void {
  const folderless = sessions.filter(({ header }) => header.cwd === undefined && !isSubagent(header))
  const [example] = folderless
  if (!example) return
  const { id } = example.header
  const command = exam.command('move', id, '--to', 'DIR')
  exam.job.notes.push(msg('doctor.folderless', { count: folderless.length, id, command }))
}
