// DSH follows a link at sessions/ itself, and none beneath it.
import { linkAbove } from '../../dsh/inventory.js'
import { brokenLinksOf } from '../../dsh/root.js'
import { msg } from '../../messages/message.js'
import { idOfFile } from '../../session/group.js'
import { unique } from '../../system/collections.js'
import type { Examination } from './examination.js'

export function checkLinks(exam: Examination): void {
  const { logs, links } = exam.state
  const finding = { code: 'linked-folder', severity: 'loses-session' } as const
  for (const [path, hidden] of Map.groupBy(logs, ({ folder }) => linkAbove(links, folder))) {
    if (path === undefined) continue
    const message = msg('doctor.linked-folder', { path, count: unique(hidden.map(idOfFile)).length })
    exam.unrepairable({ ...finding, path, message, fix: msg('doctor.fix-linked-folder') })
  }
  for (const path of brokenLinksOf(exam.state))
    exam.unrepairable({
      ...finding,
      path,
      message: msg('doctor.broken-link', { path }),
      fix: msg('doctor.fix-broken-link'),
    })
}
