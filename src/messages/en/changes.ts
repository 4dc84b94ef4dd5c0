export const changes = {
  'changes.old-but-kept':
    '{folder} is old, but it is kept, because it may hold the only copy of some turns or files. To delete it, run `{command}`.',
  'changes.history-not-cleared': 'The change is done, but old history could not be deleted: {reason}',
  'changes.kind-restore': 'restore',
  'changes.kind-sync': 'sync',
  'changes.kind-move': 'move',
  'changes.kind-remove': 'removal',
  'changes.kind-repair': 'repair',
  'changes.kind-undo': 'undo',
  'changes.unfinished':
    'A change to {root} was interrupted, or is still running. The next restore, move, remove, undo or `doctor --fix` finishes it or takes it back.',
  'changes.letter-case': [
    'DSH would not start with the sessions of {cwd} in {root}. Their folder and {folder} differ only in letter case, and this disk sees them as one folder. Nothing was changed.',
    'To change only the letter case of a project, first move its sessions to any other name with --keep-paths. Then move them to the new name.',
    'If that folder holds no session of another project, rename it to any other name, and then to {slug}.',
  ],
  'changes.two-steps': 'it would change one file twice',
  'changes.unsafe': [
    'After this {kind}, DSH would not start on {root}: {reason}.',
    'Nothing was changed. Run `dsh-pack doctor`.',
  ],
  'changes.changed-meanwhile': [
    'Another program changed {path} while dsh-pack was working.',
    'Make sure that DSH is stopped, and run the command again.',
  ],
  'changes.temporary-files-left':
    'The change is done, but some temporary files could not be removed. The next change removes them.',
  'changes.finished-first': 'An interrupted {kind} ({summary}) was finished first.',
  'changes.rolled-back-first': 'An interrupted {kind} ({summary}) was rolled back first.',
  'changes.left-alone':
    'Session {session} has changed since the {kind} was interrupted, so it is left as it is. Run that command again.',
  'changes.nothing-to-undo': [
    'There is no restore, move, removal or repair of {root} to undo.',
    '`dsh-pack undo --list` shows the history.',
  ],
  'changes.clear-takes-number': ['--clear takes the number of a change.', '`dsh-pack undo --list` shows the numbers.'],
  'changes.attachment-needed': [
    'Change {id} holds an attachment that a session in change {earlier} uses too.',
    'Nothing was deleted. If that session may go as well, first run: {command}',
  ],
  'changes.no-such-change': ['The history of {root} has no change {id}.', '`dsh-pack undo --list` shows the history.'],
  'changes.kept':
    'Change {id} is kept, because it may hold the only copy of some turns. To delete it, run `{command}`.',
  'changes.move-back': 'Run `dsh-pack move` with the two folders swapped instead.',
  'changes.replaced-files': 'The files that it replaced are in {folder}.',
  'changes.work-since': 'If the last {kind} were undone, newer work would be lost in: {sessions}.',
  'changes.side-file-stays': '{path} was edited later, so it stays.',
  'changes.title-taken-back': '{name} was given the title "{title}" later. That title is taken back too.',
  'changes.bad-journal': [
    '{path} cannot be read: {reason}.',
    'If a newer dsh-pack wrote it, use that version. If not, move {folder} to another place and run `dsh-pack doctor`.',
  ],
} as const
