import type { Command } from 'commander'
import { shortId } from '../../dsh/layout.js'
import { parseMapping } from '../../jobs/restore/path-map.js'
import { recordedRun } from '../../jobs/schedule/recorded-run.js'
import type { SyncResult } from '../../jobs/sync/result.js'
import { sync, type SyncOptions, syncRoot } from '../../jobs/sync/sync.js'
import { msg } from '../../messages/message.js'
import { formatBytes } from '../../system/words.js'
import { t } from '../language.js'
import {
  addChangeOptions,
  addFolderOptions,
  addNew,
  addOrigin,
  addRetention,
  addScheduledRun,
  repeatable,
  type ScheduledFlags,
  useRclone,
  withExamples,
} from '../options.js'
import { run } from '../run.js'
import { setupLines } from '../setup-views.js'
import type { Line } from '../terminal/text.js'
import type { View } from '../view.js'
import { MAX_OUTCOME_ROWS, outcomeRows, outcomeTotals, pruningLines, rootFlagOf } from '../views.js'

type Flags = Omit<SyncOptions, 'repository' | 'map'> & ScheduledFlags & { map?: string[] }

export function define(command: Command): void {
  command
    .argument('[repo]', t('help.sync-repo'))
    .option('--wait', t('help.wait'))
    .option('--map <old=new>', t('help.map'), repeatable)
    .option('--to <dir>', t('help.to'))
  addScheduledRun(addChangeOptions(addNew(addOrigin(addRetention(addFolderOptions(command))))))
  withExamples(command, 'sync ~/Dropbox/dsh', 'sync', 'sync --wait', `sync --map "D:\\work=~/work"`)

  command.action((repository: string | undefined, flags: Flags) =>
    run(
      command,
      ({ common, prompts }) => {
        useRclone(flags)
        const options: SyncOptions = { ...flags, ...common, repository, map: flags.map?.map(parseMapping) }
        if (flags.statusFile !== undefined)
          return recordedRun(flags.statusFile, options, (job) => syncRoot({ ...options, unattended: true }, job))
        return sync({
          ...options,
          chooseFolder: prompts && (async (...question) => (await prompts()).askFolder(...question)),
        })
      },
      (result) => syncView(result, rootFlagOf(command)),
    ),
  )
}

function arrivalLines({ sessions, removed, marks, names, machines, dryRun, waiting }: SyncResult): Line[] {
  const totals = [
    ...outcomeTotals(sessions),
    ...(removed.length > 0 ? [msg('sync.total-removed', { count: removed.length })] : []),
    ...(marks.length > 0 ? [msg('sync.total-marks', { count: marks.length })] : []),
    ...(names.length > 0 ? [msg('sync.total-names', { count: names.length })] : []),
  ]
  if (totals.length === 0) return [machines.length > 0 ? t('sync.nothing-new', { machines }) : t('sync.alone')]
  const rows = [
    ...outcomeRows(sessions),
    ...removed.map(({ id, title }) => t('sync.removed', { id: shortId(id), title: title ?? t('cli.untitled') })),
  ]
  const summary = dryRun ? 'sync.arrived-dry' : waiting ? 'sync.arrived-waiting' : 'sync.arrived'
  return [...(dryRun || rows.length <= MAX_OUTCOME_ROWS ? rows : []), t(summary, { totals })]
}

function backupLines({ backup, repository }: SyncResult): Line[] {
  if (!backup) return [t('sync.nothing-to-send', { repository })]
  const { snapshot, sessions, size, added, setup, pruning } = backup
  const figures = t('cli.backup-figures', { count: sessions, size: formatBytes(size), added: formatBytes(added) })
  return [
    snapshot === null
      ? t('cli.backed-up-dry', { repository, figures })
      : t('cli.backed-up', { snapshot, repository, figures }),
    ...setupLines(setup, snapshot === null),
    ...(pruning ? pruningLines(pruning, snapshot === null) : []),
  ]
}

function syncView(result: SyncResult, flags: string): View {
  const { dryRun, change } = result
  return {
    lines: [...arrivalLines(result), ...backupLines(result)],
    next: dryRun ? t('cli.run-for-real') : change !== null && t('cli.start-or-undo', { flags }),
  }
}
