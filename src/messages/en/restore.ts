export const restore = {
  'restore.title-lost': 'the two copies were given different titles, and "{title}" is not kept',
  'restore.default-permission': "DSH's default permission",
  'restore.permission': 'the permission {mode}',
  'restore.resumes-with': 'it will continue with {mode}',
  'restore.resumes-with-more': 'it will continue with {mode}, but here it had {before}',
  'restore.spare-merged': 'Session {id}: {name}, another copy of its log, has newer turns. They are restored too.',
  'restore.stray-conflict':
    'Session {id}: its log and {path}, a second copy, each have turns that the other lacks. DSH shows only those of the log. To have both, restore the copy from the quarantine with --on-conflict both.',
  'restore.spare-conflict':
    'Session {id}: its log and {name}, a copy beside it, each have turns that the other lacks. DSH shows only those of the log. To choose, run `dsh-pack doctor` after the restore.',
  'restore.side-file-left-out': '{path} is not restored. {reason}',
  'restore.side-file-no-session': 'Its session is not restored.',
  'restore.side-file-unsafe': "Its name is not safe in a session's folder.",
  'restore.side-file-name-taken': 'Another file, a folder or a link has its name.',
  'restore.side-file-differs': 'A different file with that name is here. To replace it, add --on-conflict replace.',
  'restore.set-aside': 'It is saved as {path}.',
  'restore.cannot-run':
    '{path} does not exist, so DSH cannot run {count|# session|# sessions}: {names}. Put the folder back, or say where the project is now: {command}',
  'restore.folderless':
    'DSH hides {count|# session|# sessions} with no project folder: {names}. To give {count|it|them} one, run: {command}',
  'restore.idle-mapping':
    '{flag} had no effect on {count|# session that is|# sessions that are} already here in another folder. To move {count|it|them}, run: {command}',
  'restore.idle-mkdir': '--mkdir had no effect, because it makes only the folders that --to or --map names.',
  'restore.title-back': 'The workspace of {path} had no title of its own, and gets the title "{title}".',
  'restore.folder-given': 'it was given another project folder',
  'restore.already-there': 'it is already in that folder',
  'restore.move-what': [
    'Say what to move.',
    'Run `dsh-pack move OLD NEW` for a project folder, or `dsh-pack move ID --to DIR` for chosen sessions.',
  ],
  'restore.move-chosen': '{count|# session|# sessions}',
  'restore.to-with-map': ['--to cannot be used together with --map.', 'Give a --map for each folder.'],
  'restore.to-several': [
    '--to works for the sessions of one workspace, but these come from {count} workspaces.',
    'Choose one with --workspace, or give a --map for each:',
  ],
  'restore.the-folder': 'The folder',
  'restore.add-mkdir': '{missing} does not exist; add --mkdir',
  'restore.unplaced': '{from} ({sessions|# session|# sessions}): {flag}',
  'restore.unmapped':
    '{count|# project folder|# project folders} cannot be found on this machine. Nothing was changed.',
  'restore.folder-options':
    '--mkdir makes the folders that you name. --keep-paths accepts folders that will exist later.',
  'restore.misplaced': '{path} is not in the place that its header names',
  'restore.bad-map': [
    '--map {text} is not of the form OLD=NEW.',
    "Write it in quotes, like --map 'D:\\old\\project=~/project'",
  ],
  'restore.blank-folder': ['{option} is empty.', 'Give a folder.'],
  'restore.foreign-folder': [
    '{option} {typed} is a path of another operating system, so DSH could not open it here.',
    'Give a folder of this machine.',
  ],
  'restore.folder-is-file': ['{option} {typed} is a file.', 'Give a folder.'],
  'restore.lost-backslashes': [
    'The shell removed the backslashes from --map {from}=…',
    'Put the whole OLD=NEW in single quotes, or use forward slashes.',
  ],
  'restore.mapped-twice': ['{from} is mapped to two folders.', 'Give only one --map for it.'],
  'restore.later-dsh': ['{path} was written by a newer DSH than this dsh-pack knows.', 'Update dsh-pack.'],
  'restore.maybe-cut-short':
    "Session {id}: DSH's cache has seen later events than the log holds, so the log may have lost its end.",
  'restore.titled': '{id} ("{title}")',
  'restore.note': 'Session {name}: {note}.',
  'restore.skipped': 'Session {name} was skipped: {reason}.',
  'restore.conflict':
    'Session {name}: {reason}. The copy here was kept. To keep both, add --on-conflict both. To take only the other copy, add --on-conflict replace; `dsh-pack undo` can bring this one back.',
  'restore.cannot-fork':
    'Session {name}: {reason}. The two cannot be kept side by side, because one is damaged or of a newer DSH. The copy here was kept. Run `dsh-pack doctor` on both machines.',
  'restore.other-forked': 'both copies were continued, so the other copy is now the session {fork} ("{title}")',
  'restore.local-forked': 'both copies were continued, so the copy that was here is now the session {fork} ("{title}")',
  'restore.forked-before': 'the other copy was made a session of its own before',
  'restore.unarchived': 'it is no longer archived, because the other copy was continued',
  'restore.fix-first': '{obstacle}; run `dsh-pack doctor --fix` first',
  'restore.stops-dsh': 'its header {reason}, so DSH would not start; `dsh-pack show --from` reads it in the source',
  'restore.folder-gone':
    'its project folder {from} was already gone, and is not a path of this operating system; give it a folder with --map',
  'restore.letter-case':
    'its folder and {twin} differ only in letter case, so DSH would not start on this disk; give {from} another folder with --map',
  'restore.new-here': 'it is not here yet',
  'restore.blank-old': ['OLD is empty.', 'Give the folder where the project was.'],
  'restore.no-new-folder': [
    '{to} does not exist.',
    'Move the project folder there first, or add --mkdir or --keep-paths.',
  ],
  'restore.nothing-to-move': [
    'No session or workspace in {root} needs to be moved from {from}.',
    '`dsh-pack list` shows their folders.',
  ],
  'restore.folder-missing': '{home} does not exist. DSH hides its sessions until that folder exists.',
  'restore.move-summary': '{from} to {to}',
  'restore.not-moved': 'Session {id} was not moved: {reason}.',
  'restore.folder-moved': 'its project folder has moved',
  'restore.unused-map': '--map {from} was not used, because none of these sessions is in that folder.',
  'restore.summary': '{count|# session|# sessions} from {location}',
  'restore.full-access':
    'A session keeps its permission mode, so {count|# session|# sessions} will continue with danger-full-access.',
} as const
