export const remove = {
  'remove.say-which': [
    'Say which sessions to remove.',
    'Give ids, --workspace, --title, --before, --since, --archived or --all. `dsh-pack list` takes the same selection.',
  ],
  'remove.has-stray': [
    'Session {session} cannot be removed while DSH cannot use {path}: {reason}.',
    'Nothing was changed. Run `dsh-pack doctor --fix` first.',
  ],
  'remove.subagent-alone': [
    '{session} is a subagent of {parent}, which would miss it.',
    'Remove that session. Its subagents go with it.',
  ],
  'remove.attachments-stay':
    'The attachments stay, because {path} cannot be read in full and may use them. `dsh-pack doctor --deep` checks the logs.',
  'remove.file-stays': '{path} stays where it is, because it could not be restored from the copy. {reason}',
  'remove.summary-into': '{count|# session|# sessions}, into {into}',
  'remove.bad-into': [
    '--into needs a file or a backup repository that can be read back.',
    'Name a file, such as old-sessions.dshpack, a folder, or rclone:REMOTE:PATH.',
  ],
  'remove.overwrite-needs-file': ['--overwrite applies only to --into with a file.', 'Leave it out.'],
  'remove.into-root': ['{into} is inside the DSH folder, {root}.', 'Choose another place, best on another disk.'],
  'remove.holds-removed': [
    '{path} may hold the only copy of {count|# session that was|# sessions that were} removed earlier.',
    'Choose another name.',
  ],
  'remove.copy-lacks': [
    'The copy in {into} does not hold {path} as it is now, so nothing was removed.',
    'Make sure that DSH is stopped, and try again. If it fails again, choose another disk and run `dsh-pack doctor --deep`.',
  ],
  'remove.whole-backup': 'Snapshot {snapshot} is a backup of all sessions, and no prune removes it.',
  'remove.kept-for-good': 'holds removed sessions',
  'remove.since-backup':
    '{count|# session was|# sessions were} removed with `dsh-pack remove`. Snapshot {snapshot} has the last backup of {count|it|them}.',
  'remove.cannot-undo': [
    'The last change moved sessions to cold storage, so the history does not hold them.',
    'To bring them back: {command}',
    'To undo the change before that one, first run: {clear}',
  ],
  'remove.not-freed': 'The sessions were copied and removed, but their space was not freed (`{command}` frees it)',
  'remove.what': '{count|# session|# sessions} and {attachments|# attachment|# attachments} ({size})',
  'remove.nothing-left': 'Nothing is left to remove.',
  'remove.would-remove': 'This would remove {what} from {root}. Nothing was changed.',
  'remove.would-move': 'This would move {what} to {into}. Nothing was changed.',
  'remove.removed': 'Removed {what} from {root}.',
  'remove.moved': 'Moved {what} to {into}, and checked the copy.',
  'remove.bring-back': 'To bring them back: {command}',
  'remove.in-history': 'The history keeps them, so no space is free yet. To delete them for good: {command}',
} as const
