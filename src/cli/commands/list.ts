import type { Command } from 'commander'
import { listSessions } from '../../jobs/list.js'
import { addSelection, type SelectionFlags, selectionOf, withExamples } from '../options.js'
import { run } from '../run.js'
import { rootFlagOf, sessionTable, sessionTotals } from '../views.js'
import { t } from '../language.js'

export function define(command: Command): void {
  addSelection(command)
  withExamples(command, 'list', 'list --workspace ~/project --since 7d', 'list --title login --json')

  command.action((ids: string[], flags: SelectionFlags) =>
    run(
      command,
      ({ common }) => listSessions({ ...common, selection: selectionOf(ids, flags) }),
      ({ root, sessions }) => ({
        lines:
          sessions.length > 0 ? [...sessionTable(sessions), sessionTotals(sessions)] : [t('cli.no-sessions', { root })],
        next: sessions.length > 0 && t('cli.after-list', { flags: rootFlagOf(command) }),
      }),
    ),
  )
}
