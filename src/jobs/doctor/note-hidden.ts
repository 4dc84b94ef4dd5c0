// Sound sessions that DSH does not show. There is nothing to repair, but the user would look for them in vain.
import { isSubagent } from '../../dsh/log/header.js'
import { knowsFormat } from '../../dsh/verdicts.js'
import { idOfFile } from '../../session/group.js'
import { unique } from '../../system/collections.js'
import { count } from '../../system/words.js'
import type { Examination } from './examination.js'
import type { CheckedSession } from './session.js'

export function noteLaterFormats({ state, dsh, job }: Examination): void {
  const later = state.logs.filter(({ version }) => !knowsFormat(dsh, version))
  const [example] = later
  if (!example) return
  const sessions = count(unique(later.map(idOfFile)).length, 'session')
  const hidden = dsh === '0.1' ? 'what is in such a log' : 'a session that has such a log'
  job.notes.push(
    `DSH ${dsh} uses this home, and a later DSH has written logs of ${sessions}, such as ${example.path}. ` +
      `DSH ${dsh} hides ${hidden}. Upgrade DSH to see it.`,
  )
}

export function noteFolderless({ job }: Examination, sessions: CheckedSession[]): void {
  const folderless = sessions.filter(({ header }) => header.cwd === undefined && !isSubagent(header))
  const [example] = folderless
  if (!example) return
  job.notes.push(
    `DSH hides ${count(folderless.length, 'session')} with no project folder, such as ${example.header.id}. ` +
      'Exports and backups include such sessions.',
  )
}
