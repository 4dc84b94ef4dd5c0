import type { Command } from 'commander'
import { inspect } from '../../jobs/inspect.js'
import type { SnapshotChoice } from '../../sources/repository/open-snapshot.js'
import { formatTime } from '../../system/dates.js'
import { count } from '../../system/words.js'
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
import { sessionTable, sessionTotals } from '../views.js'

export function define(command: Command): void {
  command.argument('<source>', 'an archive, - for standard input, or a repository')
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
      ({ source: location, createdAt, origin, workspaces, sessions, attachments }) => ({
        lines: [
          `${location}: made ${formatTime(createdAt)} on ${origin.host} (${origin.platform})`,
          ...workspaces.map(({ title, path }) => `Workspace ${title}: ${path}`),
          ...sessionTable(sessions),
          `${sessionTotals(sessions)}; ${count(attachments, 'attachment')}`,
        ],
        next: 'The same command with `restore --dry-run` in place of `inspect` shows what a restore would do.',
      }),
    ),
  )
}
