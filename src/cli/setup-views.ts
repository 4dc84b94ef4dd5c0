// What backup, export and restore print about the set-up.
import type { RestoredSetup } from '../jobs/restore/plan-setup.js'
import { msg } from '../messages/message.js'
import type { SetupListing } from '../sources/setup/with-setup.js'
import { formatBytes } from '../system/words.js'
import { t } from './language.js'
import type { Line } from './terminal/text.js'

/** A skill, a preset or a plugin's folder takes one line, however many files it has. */
function summaryOf(paths: string[]): string[] {
  const folderOf = (path: string): string =>
    /^(?:(?:skills|profiles|\.agent-presets)\/)?[^/]+\//.exec(path)?.[0] ?? path
  return [...Map.groupBy(paths, folderOf)].map(([folder, members]) =>
    members.length === 1 ? `  ${members.join('')}` : `  ${t('setup.folder-of', { folder, count: members.length })}`,
  )
}

export function setupLines({ files, size, leftOut }: SetupListing, isListed: boolean): Line[] {
  if (files.length + leftOut.length === 0) return []
  const total = t('setup.taken', { count: files.length, size: formatBytes(size) })
  if (!isListed) return [total]
  const out = [...Map.groupBy(leftOut, ({ reason }) => reason)].map(
    ([reason, members]) => `  ${t('setup.paths-because', { paths: members.map(({ path }) => path), reason })}`,
  )
  return [total, ...summaryOf(files), ...(out.length > 0 ? [t('setup.not-taken'), ...out] : [])]
}

export function heldSetupLines(paths: string[]): Line[] {
  return paths.length > 0 ? [t('setup.held', { count: paths.length }), ...summaryOf(paths)] : []
}

export function restoredSetupLines({ files, workspaces, todo }: RestoredSetup): Line[] {
  const written = files.filter(({ action }) => action === 'add' || action === 'replace')
  const totals = [...Map.groupBy(files, ({ action }) => action)].map(([action, { length }]) =>
    msg(`setup.total-${action}`, { count: length }),
  )
  if (workspaces.length > 0) totals.push(msg('setup.total-workspaces', { count: workspaces.length }))
  return [
    ...(totals.length > 0 ? [t('setup.restored', { totals })] : []),
    ...summaryOf(written.map(({ path }) => path)),
    t('setup.todo'),
    ...todo.map((step, index) => `  ${index + 1}. ${step}`),
  ]
}
