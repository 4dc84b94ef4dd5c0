import type { Command } from 'commander'
import { commandFor } from '../../dsh/runtime/command-line.js'
import { type RemoveResult, removeSessions } from '../../jobs/remove/remove.js'
import { formatBytes } from '../../system/words.js'
import { t } from '../language.js'
import { addChangeOptions, addSelection, type SelectionFlags, selectionOf, withExamples } from '../options.js'
import { run } from '../run.js'
import type { View } from '../view.js'
import { sessionTable } from '../views.js'

/** Beyond this, a finished removal prints its totals only. */
const MAX_ROWS = 40

interface Flags extends SelectionFlags {
  into?: string
  overwrite?: boolean
  dryRun?: boolean
  force?: boolean
}

export function define(command: Command): void {
  addSelection(command).option('--into <file|repo>', t('help.into')).option('--overwrite', t('help.overwrite'))
  withExamples(
    addChangeOptions(command),
    'remove 3f2a9c1e',
    'remove --archived --dry-run',
    'remove --before 90d --into old-sessions.dshpack',
  )

  command.action((ids: string[], flags: Flags) => {
    const { into, overwrite, dryRun, force } = flags
    const selection = selectionOf(ids, flags)
    return run(command, ({ common }) => removeSessions({ ...common, selection, into, overwrite, dryRun, force }), view)
  })
}

function view({ root, sessions, attachments, size, into, dryRun, change, restoreCommand }: RemoveResult): View {
  if (sessions.length === 0) return { lines: [t('remove.nothing-left')] }
  const rows = dryRun || sessions.length <= MAX_ROWS ? sessionTable(sessions) : []
  const what = t('remove.what', { count: sessions.length, attachments, size: formatBytes(size) })
  if (restoreCommand === null) {
    const outcome = into === null ? t('remove.would-remove', { what, root }) : t('remove.would-move', { what, into })
    return { lines: [...rows, outcome], next: t('cli.run-for-real') }
  }
  const back = t('remove.bring-back', { command: restoreCommand })
  if (into !== null) return { lines: [...rows, t('remove.moved', { what, into }), back] }
  const free = t('remove.in-history', { command: commandFor(root, 'undo', '--clear', String(change)) })
  return { lines: [...rows, t('remove.removed', { what, root }), back, free] }
}
