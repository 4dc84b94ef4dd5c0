import type { Command } from 'commander'
import { LIST_ORDERS, type ListOptions, listSessions } from '../../jobs/list.js'
import { t } from '../language.js'
import { addSelection, type SelectionFlags, selectionOf, withExamples } from '../options.js'
import { run } from '../run.js'
import { rootFlagOf, sessionTable, sessionTotals } from '../views.js'

export function define(command: Command): void {
  addSelection(command)
    .option('--sort <order>', t('help.sort', { choices: LIST_ORDERS }), (typed) => typed.toLowerCase())
    .option('--limit <n>', t('help.list-limit'), Number)
  withExamples(
    command,
    'list',
    'list --workspace ~/project --since 7d',
    'list --sort size --limit 10',
    'list --title login --json',
  )

  command.action((ids: string[], { sort, limit, ...flags }: SelectionFlags & Pick<ListOptions, 'sort' | 'limit'>) =>
    run(
      command,
      ({ common }) => listSessions({ ...common, sort, limit, selection: selectionOf(ids, flags) }),
      ({ root, sessions }) => ({
        lines:
          sessions.length > 0 ? [...sessionTable(sessions), sessionTotals(sessions)] : [t('cli.no-sessions', { root })],
        next: sessions.length > 0 && t('cli.after-list', { flags: rootFlagOf(command) }),
      }),
    ),
  )
}
