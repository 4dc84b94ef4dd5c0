export const backup = {
  'backup.bad-machine-name': [
    '--origin {name} cannot be the name of a folder on every system.',
    'Use up to 64 letters, digits, - and _.',
  ],
  'backup.vanished': [
    '{what} Nothing was backed up.',
    'If it is on a disk or a network share, connect that and run the command again.',
    'If it is really gone, run `dsh-pack backup` yourself with --new to start a new backup.',
  ],
  'backup.no-repository': 'There is no backup repository at {location}.',
  'backup.repository-gone': 'The backups of {root} were in {location}, but that is not there.',
  'backup.made-repository': 'Made a new backup repository at {location}.',
  'backup.would-make-repository': 'It would make a new backup repository at {location}.',
  'backup.new-not-needed': '--new was not needed, because the earlier backups in {location} are still there.',
  'backup.not-remembered':
    'dsh-pack could not remember this backup repository, so it cannot warn you if the repository disappears: {reason}',
  'backup.source-damaged':
    'Session {session}: {name} has been damaged since the last backup. To get it back, run: {command}',
  'backup.source-shortened':
    'Session {session}: {name} has lost a part since the last backup. To get it back, run: {command}',
  'backup.source-gone':
    'Session {session}: {name} was in the last backup, but now it is gone or cannot be read. To get it back, run: {command}',
  'backup.replaced': 'Session {session}: dsh-pack replaced {name}. Snapshot {id} keeps the earlier copy.',
  'backup.labels-lost':
    '{path} has lost workspace titles, or archived and pinned marks, since the last backup. Snapshot {id} has them. To get them back, run: {command}',
  'backup.independent': 'The new snapshot does not depend on it.',
  'backup.clock':
    'The clock says {now}, but the last snapshot was made later, at {last}. One of the two times is wrong.',
  'backup.stored-again':
    'What the DSH folder still has of it was stored again. `dsh-pack verify` shows which earlier snapshots are affected.',
  'backup.second-copy': 'Its second copy is not damaged, and the new snapshot needs neither copy.',
  'backup.pruned-meanwhile': [
    'Another dsh-pack pruned {location} during this backup, so snapshot {id} may be incomplete.',
    'Run the backup again.',
  ],
  'backup.inside-sessions': [
    '{location} is inside {sessions}, where DSH would read it as sessions.',
    'Put the backup repository in another place, if possible on another disk.',
  ],
  'backup.no-sessions': [
    'There are no sessions in {root}, so no snapshot was made.',
    'Check --root and DSH_HOME. The DSH folder is the one that holds sessions/.',
  ],
  'backup.prune-failed': 'The snapshot was made, but old snapshots could not be removed',
  'backup.odd-log':
    '{path} holds something that a snapshot cannot describe, so it is kept as bytes. A restore sets it aside. Please report this.',
  'backup.odd-log-cause': 'a snapshot cannot describe what it holds',
} as const
