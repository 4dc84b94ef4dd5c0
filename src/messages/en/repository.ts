export const repository = {
  'repository.others-independent': 'No other snapshot depends on it.',
  'repository.not-delivered': [
    '{location} lists {name}, but did not send it.',
    'Check the remote, and run the command again.',
  ],
  'repository.blank': ['The name of the backup repository is empty.', 'Name a folder, or rclone:REMOTE:PATH.'],
  'repository.server': [
    'A backup repository on a server needs rclone.',
    'Set up a remote with `rclone config`, and write it as rclone:REMOTE:PATH. If you mean a folder with a colon in its name, put ./ before it.',
  ],
  'repository.windows-path': ['{typed} is a Windows path, and this is not Windows.', 'Name a folder of this machine.'],
  'repository.bad-remote': [
    'Write a remote backup repository as rclone:REMOTE:PATH, with no options in it.',
    'Set up REMOTE with `rclone config`.',
  ],
  'repository.no-rclone': [
    '{location} needs the rclone program, which is not on the PATH.',
    'Install it: `winget install Rclone.Rclone`, `brew install rclone`, `apt install rclone`, or see rclone.org/install.',
  ],
  'repository.rclone-status': 'It ended with status {status}.',
  'repository.rclone-failed': [
    'rclone failed on {location}: {reason}',
    'Check the remote with `rclone lsd`, and run the command again.',
  ],
  'repository.rclone-not-started': [
    '{location} needs the rclone program, but {program} could not be started: {reason}',
    'Check that it is a program, and that you are allowed to run it.',
  ],
  'repository.old-rclone': [
    '{location} needs rclone {needed} or later, but {program} is version {found}.',
    'Install a newer one from rclone.org/install.',
  ],
  'repository.choose-another': 'Choose another snapshot with --snapshot. `dsh-pack snapshots` lists them.',
  'repository.several-ids': [
    '{count} snapshots have an id that starts with "{snapshot}".',
    'Give more letters of the id.',
  ],
  'repository.no-such-snapshot': [
    '{location} has no snapshot for "{snapshot}".',
    '`dsh-pack snapshots` lists them. Write a date with the year first.',
  ],
  'repository.several-machines': '{location} holds the snapshots of several machines.',
  'repository.chosen-by-date': 'The last snapshot up to {snapshot} is {id}, made at {time}.',
  'repository.earlier-copies':
    'Some sessions are deleted, damaged or cut short in this snapshot, but earlier snapshots hold copies of them. To get one, give its id: {ids}.',
  'repository.from-earlier':
    'The newest snapshot has no complete copy of session {session}, so it comes from snapshot {snapshot}, made at {time}.',
  'repository.later-copy-damaged': '{note} A later copy was damaged in the backup repository.',
  'repository.longer-copy':
    'Snapshot {snapshot} holds a longer but damaged copy of session {session}. To repair that copy, restore it with --snapshot into a DSH folder that does not have the session. Then restore the session by its id.',
  'repository.bad-range': 'a part of it does not match its checksum',
  'repository.cut-short': 'it is cut short',
  'repository.line-missing': 'a line is missing',
  'repository.line-too-long': 'a line is over the limit of 256 MB',
  'repository.undecodable': 'it cannot be decompressed',
  'repository.snapshot-unreadable': 'Snapshot {id} cannot be opened: {reason}.',
  'repository.other-snapshot': 'it holds snapshot {id}',
  'repository.other-layer': 'it holds the content of another file',
  'repository.not-one': [
    '{location} is not a dsh-pack backup repository.',
    'Name the folder that you gave to `dsh-pack backup`, or an archive.',
  ],
  'repository.later-format': [
    '{location} has a newer format ({later}), which this dsh-pack cannot read.',
    'Update dsh-pack.',
  ],
  'repository.in-dsh-folder': [
    '{location} holds the files of DSH. After `backup`, name the place where the backup should be saved.',
    'Name a new or empty folder outside {root}, such as {example}. Another disk is safer.',
  ],
  'repository.other-files': [
    '{location} holds other files, and is not a dsh-pack backup repository.',
    'Name a new or empty folder, such as {location}/dsh-backup.',
  ],
  'repository.no-such-machine': '{location} has no backups of a machine called "{typed}".',
  'repository.machine-unclear': 'Several machines in {location} have a name that starts with "{typed}".',
  'repository.choose-machine': 'To choose a machine, add one of these:',
  'repository.marker-lost': ['{location} has lost its marker file.', 'Make an empty file named {marker} in it.'],
  'repository.parts-differ': 'its stored parts do not add up to {file}',
  'repository.wrong-checksum': 'it does not match its checksum',
  'repository.file-missing': '{path} is missing',
  'repository.file-damaged': '{path} is damaged: {reason}',
  'repository.file-unreadable': '{path} cannot be read: {reason}',
  'repository.check-access': 'Check the owner of that file, its permissions and its disk. Do not delete it.',
  'repository.problem': '{fault}. {effect}',
  'repository.not-read-back': [
    'The backup was checked after it was written, and it is not correct: {reason}.',
    'Earlier snapshots were not changed. Check that disk or server.',
  ],
  'repository.not-searched': 'It could not be searched for earlier copies.',
  'repository.file-left-out': 'So {path} is left out.',
  'repository.all-damaged': 'the data of every chosen session is damaged',
  'repository.first-turns-only': 'So session {session} has only its first {turns|# turn|# turns}, of {all}.',
  'repository.log-left-out': 'So the log of session {session} is left out.',
  'repository.cannot-restore': [
    '{location} cannot be restored: {reason}.',
    '`dsh-pack verify` shows which snapshots are complete.',
  ],
  'repository.see-verify': '`dsh-pack verify` shows which snapshots are complete.',
  'repository.snapshot-of': 'snapshot {id} of {location}',
} as const
