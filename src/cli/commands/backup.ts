import type { Command } from 'commander'
import { backup, type BackupOptions, type BackupResult } from '../../jobs/backup/backup.js'
import { recordedBackup } from '../../jobs/schedule/recorded-backup.js'
import { count, formatBytes, shellWord } from '../../system/words.js'
import { addDryRun, addNew, addOrigin, addRetention, withExamples } from '../options.js'
import { run, type View } from '../run.js'
import { pruningLines, sameFlagsOf } from '../views.js'

type Flags = Omit<BackupOptions, 'repository'> & { statusFile?: string; rclone?: string; rcloneConfig?: string }

export function define(command: Command): void {
  command
    .argument('<repo>', 'a folder or rclone:REMOTE:PATH; made on first use')
    .option('--rehash', 'read every file, even one that looks unchanged')
  addDryRun(addNew(addOrigin(addRetention(command))))
    .option('--status-file <file>', 'record how the run ended and never make a repository, as scheduled runs do')
    .option('--rclone <program>', 'the rclone program, if it is not on the PATH')
    .option('--rclone-config <file>', "rclone's configuration file")
  withExamples(command, 'backup ~/dsh-backup', 'backup rclone:offsite:dsh --keep-daily 7 --keep-monthly 12')

  command.action((repository: string, { statusFile, rclone, rcloneConfig, ...flags }: Flags) =>
    run(
      command,
      ({ common }) => {
        if (rclone) process.env.DSH_PACK_RCLONE = rclone
        if (rcloneConfig) process.env.RCLONE_CONFIG = rcloneConfig
        const options = { ...flags, ...common, repository }
        return statusFile === undefined ? backup(options) : recordedBackup(statusFile, options)
      },
      (result) => backupView(result, sameFlagsOf(command)),
    ),
  )
}

function backupView(
  { repository, snapshot, sessions, size, added, readBack, pruning }: BackupResult,
  sameFlags: string,
): View {
  const figures = `${count(sessions, 'session')}, ${formatBytes(size)}, of which ${formatBytes(added)} new`
  const policy = pruning ? pruningLines(pruning, snapshot === null) : []
  if (snapshot === null)
    return {
      lines: [`A snapshot in ${repository} would hold ${figures}.`, ...policy],
      next: 'Run it again without --dry-run.',
    }
  const checked =
    readBack === 'all'
      ? 'Read back every byte that it needs.'
      : 'Read back the new bytes, and saw that the older packs are there; `dsh-pack verify` reads everything.'
  return {
    lines: [`Snapshot ${snapshot} in ${repository}: ${figures}.`, checked, ...policy],
    next:
      added === size &&
      process.stderr.isTTY &&
      `\`dsh-pack schedule install ${shellWord(repository)}${sameFlags}\` does this every night.`,
  }
}
