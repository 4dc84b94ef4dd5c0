import type { Command } from 'commander'
import { inspect } from '../../jobs/inspect.js'
import type { SnapshotChoice } from '../../sources/repository/open-snapshot.js'
import { formatTime } from '../../system/dates.js'
import { t } from '../language.js'
import {
  addIdentity,
  addSelection,
  addSnapshotChoice,
  decryptionOf,
  type SelectionFlags,
  selectionOf,
  withExamples,
} from '../options.js'
import { run } from '../run.js'
import { heldSetupLines } from '../setup-views.js'
import { sessionTable, sessionTotals } from '../views.js'

export function define(command: Command): void {
  command.argument('<source>', t('help.source'))
  addIdentity(addSnapshotChoice(addSelection(command)))
  withExamples(command, 'inspect sessions.dshpack', 'inspect ~/dsh-backup --snapshot 2027-01-31')

  command.action((source: string, ids: string[], flags: SelectionFlags & SnapshotChoice & { identity?: string[] }) =>
    run(
      command,
      (context) => {
        return inspect({
          ...flags,
          ...context.common,
          ...decryptionOf(flags, context),
          source: context.input(source),
          selection: selectionOf(ids, flags),
        })
      },
      ({ source: location, createdAt, origin, workspaces, sessions, attachments, setup, deleted }) => ({
        lines: [
          origin.host === ''
            ? t('tree.last-written', { location, time: formatTime(createdAt) })
            : t('cli.made', { location, time: formatTime(createdAt), host: origin.host, platform: origin.platform }),
          ...workspaces.map(({ title, path }) => t('cli.workspace', { title, path })),
          ...sessionTable(sessions),
          t('cli.with-attachments', { totals: sessionTotals(sessions), count: attachments }),
          ...heldSetupLines(setup),
          ...(deleted.length > 0 ? ['', t('inspect.deleted'), ...sessionTable(deleted)] : []),
        ],
        next: t('cli.after-inspect'),
      }),
    ),
  )
}
