export const sources = {
  'sources.left-out': '{path} is left out. {reason}',
  'sources.vanished': 'It was deleted before it could be read.',
  'sources.replaced': 'It was replaced while it was being read. Run the command again.',
  'sources.unreadable': 'It cannot be read: {reason}. Check that disk, and close any program that holds the file.',
  'sources.too-large': 'An archive holds no file of 8 GiB or more.',
  'sources.rest-unread': 'the rest could not be read for the export ({reason})',
  'sources.cut-short': 'Only the first {offset} bytes of {path} are in the archive. {reason}',
  'sources.not-listed':
    '{count|# file is|# files are} not listed, because DSH cannot use {count|it|them}. One is {path}. Run `dsh-pack doctor`.',
  'sources.file-twice': 'it lists a file twice',
  'sources.session-twice': 'it lists a session twice',
  'sources.headers-differ': 'the headers of session {id} do not match it',
  'sources.header-differs': 'the header of {path} does not match the list of contents',
  'sources.bad-storage': '{path} is damaged, so {loss} are left out: {reason}. Run `dsh-pack doctor`.',
  'sources.labels': 'workspace titles and archived and pinned marks',
  'sources.statistics': 'its statistics',
  'sources.no-such-id': [
    'No session in {location} has an id that starts with "{typed}".',
    '`dsh-pack list` and `dsh-pack inspect` show the ids.',
  ],
  'sources.several-ids': ['{count} sessions have an id that starts with "{typed}".', 'Give more letters of the id:'],
  'sources.several-workspaces': ['{count} workspaces are called "{typed}".', 'Give the path:'],
  'sources.no-such-workspace': [
    'No workspace with sessions in {location} has the path or title "{typed}".',
    '`dsh-pack list` and `dsh-pack inspect` show the workspaces.',
  ],
  'sources.all-with-filters': ['--all cannot be used together with ids or filters.', 'Use only one of them.'],
  'sources.blank-title': ['--title is empty.', 'Give a part of a title, or use --all.'],
  'sources.no-match': [
    'No session in {location} matches what you asked for.',
    'You can try the same options with `dsh-pack list` or `dsh-pack inspect`.',
  ],
  'sources.no-sessions': [
    'There are no sessions in {location}.',
    'Check that it is the folder that holds sessions/ and storages/.',
  ],
  'sources.blank-path': ['A path is empty.', 'Name a file or a folder.'],
  'sources.no-such-path': ['{path} does not exist.', 'Check the path.'],
  'sources.not-a-repository': [
    '--snapshot and --origin are for a backup repository, but this is an archive.',
    'Leave them out.',
  ],
  'sources.damaged-log': 'Session {session}: {path} is damaged at byte {offset}: {reason}. DSH cannot open it.',
  'sources.stray': '{path} is not a usable log: {reason}. {outcome}',
  'sources.image': 'image',
  'sources.image-needed': 'New turns will fail without it.',
  'sources.file-needed': 'The session can continue, but the agent cannot read that file as it was.',
  'sources.missing-attachment': 'Session {session}: attachment {name} (sha256 {sha256}) is missing. {effect}',
  'sources.altered-attachment':
    'Session {session}: attachment {name} (sha256 {sha256}) was changed, or cannot be read. {effect}',
  'sources.odd-attachment':
    'Session {session}: the attachment "{label}" is left out, because DSH allows no such id or file name.',
  'sources.torn':
    'Session {session}: {name} ended with an unfinished write, from byte {offset}. DSH accepts that, so the log is copied as it was.',
  'sources.stray-kept': 'It is kept as it is.',
  'sources.stray-copied': 'It is copied as it is. Run `dsh-pack doctor`.',
  'sources.stray-left-out': 'It is left out.',
  'sources.restore-brings-back': 'To get it back, restore the session.',
  'sources.take-blank': 'To include one, give its id: {ids}',
  'sources.all-blank': 'Every chosen session in {location} is blank: it has no turn.',
  'sources.blank-left-out':
    'Left out {count|# blank session|# blank sessions}, which DSH would reuse for a new conversation. {advice}',
} as const
